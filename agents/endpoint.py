"""A language model behind an OpenAI-compatible endpoint."""

import base64
import hashlib
import json
import os
import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from paleogym.agents.prompted import PromptedAgent
from paleogym.agents.replies import CutOff
from paleogym.util import checks
from paleogym.util.extras import require
from paleogym.util.notices import say_once

MAX_PATIENCE = 86_400
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 20.0  # seconds
_LONGEST_MESSAGE = 1000
_PASSING_STATUSES = (408, 409, 429)  # of those from 400 to 499
_jitter = random.SystemRandom()  # apart from `random`, which the arena seeds


class _Failure(Exception):
    """A call that gave no reply. It is `lasting` if another try cannot help."""

    def __init__(self, message: str, lasting: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(checks.printable(message[:_LONGEST_MESSAGE]))
        self.lasting = lasting
        self.retry_after = retry_after


class _Chat:
    def __init__(self, connection: Mapping[str, Any], request: Mapping[str, Any], patience: float) -> None:
        self._connection = connection
        self._request = request
        self._patience = patience

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "client"}

    @cached_property
    def client(self) -> Any:
        import openai

        # The library's own retries miss an error that comes with status 200.
        return openai.OpenAI(**self._connection, max_retries=0)

    def text(self, prompt: str) -> str:
        return self.with_images(prompt)

    def with_images(self, prompt: str, images: Sequence[bytes] = ()) -> str:
        urls = [f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in images]
        parts = [{"type": "text", "text": prompt}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
        messages = [{"role": "user", "content": parts if images else prompt}]
        subject = f"the endpoint of {self._request['model']}"
        wait, deadline = _FIRST_WAIT, None
        while True:
            try:
                return self._call(messages)
            except _Failure as failure:
                if failure.lasting:
                    raise ConnectionError(f"{subject} {failure}") from None
                deadline = deadline or time.monotonic() + self._patience
                left = deadline - time.monotonic()
                if failure.retry_after >= left:
                    raise ConnectionError(f"{subject} {failure} (with a patience of {self._patience:g} s)") from None
                # Without the server's own words, which often differ from call to call.
                say_once(f"{subject} {str(failure).partition(':')[0]}; trying again for up to {self._patience:g} s")
                time.sleep(min(left, max(failure.retry_after, wait * _jitter.uniform(0.5, 1))))
                wait = min(2 * wait, _LONGEST_WAIT)

    def _call(self, messages: list[Any]) -> str:
        import openai

        try:
            response = self.client.chat.completions.with_raw_response.create(messages=messages, **self._request)
        except openai.APIStatusError as error:
            raise _failure_in(error.response) from None
        except openai.APIConnectionError as error:
            raise _Failure(f"did not answer: {error.__cause__ or error}") from None
        try:
            body = json.loads(response.text)
            choice = body["choices"][0]
            reply = _text_of(choice["message"].get("content") or choice["message"].get("refusal") or "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _failure_in(response) from None
        if body.get("error") or choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
            raise _failure_in(response)
        if choice.get("finish_reason") == "length":
            limit = self._request.get("max_completion_tokens") or self._request.get("max_tokens")
            cause = f"the token limit of {limit}" if limit else "the server's token limit"
            return CutOff(reply, f"{cause} (max_tokens in the request sets it)")
        if choice.get("finish_reason") == "content_filter":
            return CutOff(reply, "the server's content filter")
        return reply


def _text_of(content: Any) -> str:
    """Some servers give a list of parts, among them the model's thinking."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _failure_in(response: Any) -> _Failure:
    """From an HTTP response without a reply. A gateway that has sent status 200 gives the true one in the body."""
    status, message, code = response.status_code, response.text.strip(), None
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        error = json.loads(response.text)["error"]
        message = error if isinstance(error, str) else str(error["message"])
        code = error.get("code")
    if status < 300 and checks.is_integer(code):
        status = code
    retry_after = 0.0
    with suppress(ValueError):  # it may be a date
        retry_after = max(retry_after, float(response.headers.get("retry-after", 0)))
    lasting = (400 <= status < 500 and status not in _PASSING_STATUSES) or code == "insufficient_quota"
    return _Failure(f"gave status {status} and no reply: {message}", lasting, retry_after)


def from_endpoint(
    model: str,
    base_url: str | None = None,
    *,
    api_key: str | None = None,
    request: Mapping[str, Any] | None = None,
    vision: bool = False,
    concurrency: int = 8,
    tries: int = 3,
    fallback: Any = None,
    transcript: str | os.PathLike[str] | None = None,
    patience: float = 60,
) -> PromptedAgent:
    """A `PromptedAgent` that calls a chat model through the `openai` library. It needs the `llm` extra.

    Args:
        model: The model's name at the endpoint, which is also the agent's name.
        base_url: The endpoint, such as `"http://127.0.0.1:8000/v1"`. By default it is `OPENAI_BASE_URL`, or OpenAI's.
        api_key: By default `OPENAI_API_KEY`. A local server usually takes any text.
        request: Further arguments of each chat completion, such as `{"temperature": 0}`.
        vision: Whether the model takes images.
        concurrency: How many games may wait for a reply at once, in each of the arena's workers.
        tries: As for `PromptedAgent`.
        fallback: As for `PromptedAgent`.
        transcript: As for `PromptedAgent`. With one, an interrupted `arena` or `evaluate` goes on from its replies when
            it is run again.
        patience: For how many seconds a failed call is tried again, with growing waits. After that, or at once if
            no try can help, `ConnectionError` gives the server's message.
    """
    require("llm", "openai")
    if not isinstance(model, str) or not model.strip():
        raise ValueError(f"model must be a name, not {checks.show(model)}")
    if not (api_key or os.environ.get("OPENAI_API_KEY")):
        raise ValueError("give api_key or set OPENAI_API_KEY; a local server usually takes any text")
    request = {**(request or {}), "model": model}
    if request.get("stream"):
        raise ValueError("request must not set stream, since only whole replies are read")
    patience = checks.number(patience, "patience", 0, MAX_PATIENCE)
    chat = _Chat({"base_url": base_url, "api_key": api_key}, request, patience)
    ask = chat.with_images if checks.boolean(vision, "vision") else chat.text
    agent = PromptedAgent(ask, tries, fallback, transcript=transcript, concurrency=concurrency)
    agent.name = model
    settings = [base_url or os.environ.get("OPENAI_BASE_URL"), request, vision]
    agent.endpoint = hashlib.sha256(json.dumps(settings, sort_keys=True, default=repr).encode()).hexdigest()
    return agent
