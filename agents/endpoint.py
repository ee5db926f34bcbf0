"""A language model behind an OpenAI-compatible endpoint."""

import base64
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from paleogym.agents.prompted import PromptedAgent
from paleogym.util import checks
from paleogym.util.extras import require


class _Chat:
    def __init__(self, connection: Mapping[str, Any], request: Mapping[str, Any]) -> None:
        self._connection, self._request = connection, request

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "client"}

    @cached_property
    def client(self) -> Any:
        import openai

        return openai.OpenAI(**self._connection)

    def text(self, prompt: str) -> str:
        return self.with_images(prompt)

    def with_images(self, prompt: str, images: Sequence[bytes] = ()) -> str:
        urls = [f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in images]
        parts = [{"type": "text", "text": prompt}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
        messages = [{"role": "user", "content": parts if images else prompt}]
        return self.client.chat.completions.create(messages=messages, **self._request).choices[0].message.content or ""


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
        transcript: As for `PromptedAgent`.
    """
    require("llm", "openai")
    if not isinstance(model, str) or not model.strip():
        raise ValueError(f"model must be a name, not {checks.show(model)}")
    if not (api_key or os.environ.get("OPENAI_API_KEY")):
        raise ValueError("give api_key or set OPENAI_API_KEY; a local server usually takes any text")
    chat = _Chat({"base_url": base_url, "api_key": api_key}, {**(request or {}), "model": model})
    ask = chat.with_images if checks.boolean(vision, "vision") else chat.text
    agent = PromptedAgent(ask, tries, fallback, transcript=transcript, concurrency=concurrency)
    agent.name = model
    return agent
