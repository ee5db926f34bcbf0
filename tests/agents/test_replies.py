"""A model's reply is read as it was meant, or asked for again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import PromptedAgent
from paleogym.agents.cro_magnon.v1.messages import read_guess, read_message
from paleogym.agents.replies import answer_of, named_action
from paleogym.cro_magnon.rules.deck import GRID, MAX_LINES, MAX_SAUSAGES, RADII

OPENING = paleogym.load("stone_age").new(0)
LABELS = {
    "place field": "Send 1 person to the field",
    "place hut": "Send 2 people to the hut",
    "take wood": "Take wood",
}
LABELS |= {"take wood and stone": "Take both", "move 1": "move 1", "move -1": "move -1"}
THINKING = [("<think>", "</think>"), ("[THINK]", "[/THINK]"), ("<|channel|>analysis", "<|channel|>final<|message|>")]


def read(reply):
    return named_action(answer_of(reply) or "", LABELS)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>The worst is to place hut.</think>place field",
        "The template opened this thought, about place hut\n</think>\n\n**Place field**<|im_end|>",
        "<answer>\nplace field\n</answer>",
        "$$\\boxed{\\text{place field}}$$",
        '```json\n{\n  "Action": "place field",\n  "reason": "not place hut"\n}\n```',
        "```text\nplace field\n```",
        "- place field: Send 1 person to the field",
        "I will not place hut. I'll go with `place field`, because it feeds us.",
        "Fields feed us, so place field",
        "The hut is not free, so:\n1. place field",
        "I could do this:\nplace hut\n\n**Final answer:** place field",
    ],
)
def test_a_choice_is_read_in_the_forms_that_models_give(reply):
    assert read(reply) == "place field"


@pytest.mark.parametrize(
    "reply",
    [
        "<think>The worst is to place field, because",
        "<think>My options are\nplace field",
        "place field\n<think>Or",
        "<think>\nplace field\n</think>",
        "The worst is to place field, because",
        "I will not place field",
        "I won't place field.",
        "Anything but place field",
        "Worst move: place field",
        "place field would be a mistake",
        "Should I place field?",
        "~~place field~~",
        "**Moves to avoid:**\n- place field",
        "- place hut\n- place field",
        "take wood and gold",
    ],
)
def test_an_action_that_is_only_mentioned_is_not_played(reply):
    assert read(reply) is None


@given(st.sampled_from(list(LABELS)), st.sampled_from(THINKING), st.text(), st.sampled_from(["{}", "Action: **{}**."]))
def test_thinking_never_changes_the_answer_and_is_never_one(name, tags, thought, form):
    begins, ends = tags
    assert read(f"{begins}{thought}\nplace hut{ends}{form.format(name)}") == name
    assert read(f"{begins}{thought}\n{form.format(name)}") is None


@given(
    st.sampled_from(list(LABELS)),
    st.lists(st.sampled_from(["I", "will", "my", "best", "move", "is", "to", "**", ":"]), max_size=5),
    st.sampled_from(["not", "never", "don't", "avoid", "worst", "maybe", "unless", "nicht"]),
    st.data(),
)
def test_a_word_of_doubt_anywhere_before_an_action_makes_it_no_answer(name, words, doubt, data):
    words.insert(data.draw(st.integers(0, len(words))), doubt)
    assert read(" ".join([*words, name])) is None


def test_a_reply_that_ends_in_its_thinking_names_the_token_limit():
    prompts = []
    agent = PromptedAgent(lambda prompt: prompts.append(prompt) or "<think>The worst is to place field, because")
    with pytest.raises(paleogym.IllegalAction, match="token limit"):
        agent.act(OPENING)
    assert "token limit" in prompts[1]


def test_a_reply_of_none_is_asked_for_again():
    replies = iter([None, "place hut"])
    assert PromptedAgent(lambda prompt: next(replies)).act(OPENING) == "place hut"


@pytest.mark.parametrize("unit", ["<think", "{", '{"a":', "place field ", "1 ", "x0=", ", ", "-", ". a", "radius"])
def test_a_reply_of_megabytes_is_read(unit):
    answer = answer_of(unit * 500_000 + "}")
    assert named_action(answer, LABELS) is read_message(answer, "clay") is None


def lines(*strokes):
    return [
        [f"point {x0} {y0}", f"point {x1} {y1}", *(f"radius {r}" for r in rest)] for x0, y0, x1, y1, *rest in strokes
    ]


@pytest.mark.parametrize(
    ("age", "reply", "marks"),
    [
        ("charcoal", "7.5 3 7.5 12; 2.5 6 12.5 6", None),
        ("charcoal", "7,5 3,5 7,5 12,5", None),
        ("charcoal", "1/2 3 4", None),
        ("charcoal", "1 2 3; 4 5 6 7 8", None),
        ("charcoal", "1 -2 3 4", None),
        ("charcoal", "x0=2 x1=9 y0=3 y1=3", None),
        ("charcoal", "0 0 5 5\n1 1 6 6", None),
        ("charcoal", "0 0 5 5; 2 2 3 3;\n1 1 6 6; 4 4 8 8", None),
        ("charcoal", "Do not draw: 1 1 6 6", None),
        ("charcoal", "; ".join(["1 1 2 2"] * (MAX_LINES + 1)), None),
        ("charcoal", "x0=2 y0=3 x1=9 y1=3", lines((2, 3, 9, 3))),
        ("charcoal", "Message: 7.0 3 7.0 12;", lines((7, 3, 7, 12))),
        ("charcoal", "roof: 0 0 5 5\nwall: 1 1 6 6\n`0 0 5 5, 1 1 6 6`", lines((0, 0, 5, 5), (1, 1, 6, 6))),
        ("clay", "1. 0 0 5 5", None),
        ("clay", "1) 0 0 5 5", None),
        ("clay", "radius 2 from 1 2 to 3 4", None),
        ("clay", "1 2 3 4 0.5", None),
        ("clay", "1 2 3 4 0; no hop", None),
        ("clay", "from (1, 2) to (3, 4), radius 2; none", lines((1, 2, 3, 4, 2))),
        ("mime", "flap 3", None),
        ("mime", "big\nflap", None),
        ("mime", "Avoid: flap", None),
        ("mime", "1. big 2. flap", [["mime big"], ["mime flap"]]),
        ("language", "not big", [["say not"], ["say big"]]),
    ],
)
def test_a_message_is_read_as_meant_or_not_at_all(age, reply, marks):
    assert read_message(reply, age) == marks


FORMS = [
    ("{} {} {} {}", " {}", "; "),
    ("{} {} {} {}", " {}", ", "),
    ("({}, {}) -> ({}, {})", " radius {}", ";"),
    ("x0={} y0={} x1={} y1={}", " r={}", "; "),
    ("[{},{},{},{}", ",{}", "], "),
    ('{{"x1": {}, "y1": {}, "x2": {}, "y2": {}', ', "radius": {}', "}, "),
]
coordinates = st.integers(0, GRID - 1)
sausages = st.lists(st.tuples(*[coordinates] * 4, st.integers(0, len(RADII) - 1)), min_size=1, max_size=MAX_SAUSAGES)


def written(strokes, form):
    ends, radius, between = form
    return between.join(ends.format(*stroke[:4]) + "".join(map(radius.format, stroke[4:])) for stroke in strokes)


@given(sausages, st.sampled_from(FORMS), st.sampled_from(["clay", "charcoal"]))
def test_any_drawing_is_read_back(strokes, form, age):
    strokes = strokes if age == "clay" else [stroke[:4] for stroke in strokes]
    assert read_message(written(strokes, form), age) == lines(*strokes)


@given(sausages, st.sampled_from(FORMS), st.sampled_from(["{}.5", "-1{}", "{}/2", "{}e1", "{}6000", "{} 3"]), st.data())
def test_a_drawing_with_an_odd_number_is_asked_for_again(strokes, form, spoilt, data):
    strokes = [list(stroke) for stroke in strokes]
    for _ in range(data.draw(st.integers(1, 5))):
        stroke, place = data.draw(st.sampled_from(strokes)), data.draw(st.integers(0, 4))
        stroke[place] = spoilt.format(stroke[place])
    assert read_message(written(strokes, form), "clay") is None


@pytest.mark.parametrize(
    ("reply", "guess"), [("My guess is cat", "cat"), ("Guess: cat", "cat"), ("Surely not: cat", "")]
)
def test_a_guess_is_not_what_a_model_rules_out(reply, guess):
    assert read_guess(reply).strip() == guess
