"""Keep the error rate of a small text-to-text model from Hugging Face, for the leaderboard.

make .venv/llm/ready
.venv/llm/bin/python tools/rate_model.py stone_age google/flan-t5-small
"""

import os
import re
from functools import partial
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # before the import, or transformers reports each run

import torch
import typer
from leaderboard import keep_error_rate
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import paleogym


def likeliest_move(model: Any, tokenizer: Any, prompt: str) -> str:
    """Each token is the likeliest that a legal move allows, since so small a model hardly ever names one by itself."""
    names = re.findall(r"^- ([^:\n]+)", prompt.rpartition("Legal actions:")[2], re.MULTILINE)
    replies = {tuple(tokenizer.encode(name)): name for name in names}

    def next_tokens(row: int, tokens: torch.Tensor) -> list[int]:
        said = tuple(tokens[1:].tolist())
        return [reply[len(said)] for reply in replies if reply[: len(said)] == said]

    question = tokenizer(prompt, return_tensors="pt")
    answer = model.generate(**question, prefix_allowed_tokens_fn=next_tokens, max_new_tokens=max(map(len, replies)))
    return replies[tuple(answer[0, 1:].tolist())]


def main(game: str, model: str) -> None:
    ask = partial(likeliest_move, AutoModelForSeq2SeqLM.from_pretrained(model), AutoTokenizer.from_pretrained(model))
    agent = paleogym.agents.PromptedAgent(ask, tries=1)
    agent.name = model
    keep_error_rate(paleogym.load(game), agent, model)


if __name__ == "__main__":
    typer.run(main)
