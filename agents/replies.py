"""Reading a language model's reply. Whatever could mean two things is no answer, so that the model is asked again."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

LONGEST_ANSWER = 10_000  # characters; only the end of a longer one is read

_THOUGHT = "(?:think|thinking|thought|reasoning|seed:think)"
_THINKING_BEGINS = re.compile(rf"<{_THOUGHT}>|\[think\]|◁think▷|<\|channel\|>analysis", re.IGNORECASE)
_THINKING_ENDS = re.compile(
    rf"</{_THOUGHT}>|\[/think\]|◁/think▷|<\|channel\|>final<\|message\|>|assistantfinal", re.IGNORECASE
)
_MARKUP = re.compile(r"<\|\w{1,30}\|>|</?(?:s|eos|end_of_turn|answer)>|\\(?:boxed|text\w{0,2})\b|```\w{0,20}$", re.M)
_ANSWER_KEYS = ("action", "move", "answer", "message", "guess")
_STRUCK_OUT = re.compile("~~|[❌✗✘🚫]")
_REJECTING = re.compile(r"\b(?:not|never|\w+n t|cannot|avoid\w*|worst|bad|except|instead of|rejected|illegal)\b")

# fmt: off
# All that may stand beside an answer. Any other word could turn its meaning round, as "not" or "worst" does.
_AFTER = frozenset({"is", "it", "the", "my", "best", "final", "action", "move", "choice", "answer", "now", "here"})
_BEFORE = _AFTER | {
    "i", "we", "let", "us", "s", "ll", "d", "m", "am", "will", "shall", "would", "should", "want", "going", "to", "be",
    "choose", "chose", "chosen", "pick", "select", "selected", "decide", "decision", "play", "take", "go", "with",
    "so", "thus", "hence", "therefore", "then", "ok", "okay", "sure", "our", "this", "that", "legal", "next", "optimal",
    "reply", "response", "output", "message", "guess", "word", "drawing", "lines", "sausages", "gestures",
}
# fmt: on


class CutOff(str):
    """A reply that the server ended before the model did."""

    cause: str

    def __new__(cls, text: str, cause: str) -> Self:
        reply = super().__new__(cls, text)
        reply.cause = cause
        return reply

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return CutOff, (str(self), self.cause)


def answer_of(reply: str) -> str | None:
    """What follows a model's thinking, or None if the reply ends inside it."""
    answer = _THINKING_ENDS.split(reply)[-1]
    if _THINKING_BEGINS.search(answer):
        return None
    answer = _MARKUP.sub(" ", answer[-LONGEST_ANSWER:]).strip()
    if answer.endswith("}"):
        with suppress(ValueError, RecursionError):
            fields = {key.lower(): value for key, value in json.loads(answer[answer.index("{") :]).items()}
            given = [fields[key] for key in _ANSWER_KEYS if key in fields]
            if len(given) == 1 and isinstance(given[0], str):
                return given[0]
    return answer


def words_of(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def last_lines(answer: str) -> tuple[str, str]:
    """The last two lines that have a letter or a digit. The last is empty if it is struck out or warned against."""
    *_, before, last = "", "", *filter(words_of, answer.splitlines())
    is_heading = before.rstrip("*_ ").endswith(":")
    if _STRUCK_OUT.search(last) or (is_heading and _REJECTING.search(words_of(re.split("[,.;]", before)[-1]))):
        return before, ""
    return before, last


def without_lead_in(line: str) -> str:
    """What follows words such as "My answer:". It is empty if they may say anything else."""
    lead_in, _, rest = line.rpartition(":")
    return rest if _BEFORE.issuperset(words_of(_last_sentence(lead_in)).split()) else ""


def named_action(answer: str, labels: Mapping[str, str]) -> str | None:
    """The action that an answer's last line chooses. `labels` has what the prompt said of each legal one."""
    before, line = last_lines(answer)
    chosen = _chosen(line, labels) or _chosen(_last_sentence(line), labels)
    is_announced = re.search(r":|\bfinal\b", line.lower())
    if not is_announced and _chosen(_last_sentence(before), labels) not in (None, chosen):
        return None  # the end of a list of actions
    return chosen


def _last_sentence(line: str) -> str:
    return [line, *filter(words_of, re.split(r"(?<=[.!?])\s|, (?=so\b)", line))][-1]


def _chosen(sentence: str, labels: Mapping[str, str]) -> str | None:
    if "?" in sentence:
        return None
    whole = f" {words_of(sentence)} "
    claims = {whole, re.split(" (?:because|since) ", whole)[0].rstrip() + " "}
    found = {
        name: words_of(name)
        for name, label in labels.items()
        if any(_affirms(claim, words_of(spelling)) for claim in claims for spelling in (name, f"{name} {label}"))
    }
    longest = [name for name, words in found.items() if all(f" {other} " in f" {words} " for other in found.values())]
    if len(longest) > 1:  # they differ only in punctuation, as "move 1" and "move -1" do
        longest = [name for name in longest if name.lower() == without_lead_in(sentence).strip(" *`'\".").lower()]
    return longest[0] if len(longest) == 1 else None


def _affirms(claim: str, words: str) -> bool:
    before, found, after = claim.partition(f" {words} ")
    return bool(found) and _BEFORE.issuperset(before.split()) and _AFTER.issuperset(after.split())
