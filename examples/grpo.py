"""GRPO with TRL on one-turn tasks. A reply's reward is the chance of winning after its move.

pip install -c constraints.txt ".[train]" trl
python examples/grpo.py stone_age runs/grpo
"""

import argparse
import os
import re
from pathlib import Path
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # before the imports, or TRL and transformers report each run

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import paleogym

# Among legal moves, a small model has a firm favourite. A group of equal replies teaches nothing.
LEGAL_TEMPERATURE = 5.0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("out", type=Path, help="a new folder for the trained model")
    parser.add_argument("--players", type=int)
    parser.add_argument("--position-set", help="from `paleogym positions`, in place of the game's own")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=1000, help="optimizer steps, each on one position")
    parser.add_argument("--group", type=int, default=8, help="replies to each position")
    parser.add_argument("--learning-rate", type=float, default=1e-5)
    parser.add_argument("--free", action="store_true", help="let the model write anything, and not only a legal move")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} already exists")
    return arguments


def keep_to_legal_moves(model: Any, tokenizer: Any) -> None:
    """A small model hardly ever names a move by itself. All its rewards would be 0, which teaches nothing."""
    generate = model.generate

    def legal_replies(prompt: torch.Tensor) -> list[list[int]]:
        listed = tokenizer.decode(prompt, skip_special_tokens=True).rpartition("Legal actions:")[2]
        names = re.findall(r"^- ([^:\n]+)", listed, re.MULTILINE)
        return [[*tokenizer.encode(name, add_special_tokens=False), tokenizer.eos_token_id] for name in names]

    def generate_legal(input_ids: torch.Tensor, **settings: Any) -> torch.Tensor:
        replies = [legal_replies(prompt) for prompt in input_ids]

        def next_tokens(row: int, tokens: torch.Tensor) -> list[int]:
            said = tokens[input_ids.shape[1] :].tolist()
            going_on = [reply for reply in replies[row] if reply[: len(said)] == said and reply != said]
            return [reply[len(said)] for reply in going_on] or [tokenizer.eos_token_id]

        return generate(input_ids=input_ids, prefix_allowed_tokens_fn=next_tokens, **settings)

    model.generate = generate_legal


def main() -> None:
    arguments = parse_arguments()
    game = paleogym.load(arguments.game, players=arguments.players)
    tasks = paleogym.benchmarks.positions(game, split="train", file=arguments.position_set)
    prompts = [[{"role": "user", "content": task.prompt}] for task in tasks]

    def worth(completions: list[Any], number: list[int], **others: Any) -> list[float]:
        return [tasks[each].reward(chat[-1]["content"]) for each, chat in zip(number, completions, strict=True)]

    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32)
    if not arguments.free:
        keep_to_legal_moves(model, tokenizer)
    has_gpu = torch.cuda.is_available()
    settings = GRPOConfig(
        output_dir=str(arguments.out),
        max_steps=arguments.steps,
        num_generations=arguments.group,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=arguments.group,
        gradient_checkpointing=False,
        learning_rate=arguments.learning_rate,
        temperature=1.0 if arguments.free else LEGAL_TEMPERATURE,
        scale_rewards="none",  # so that a blunder weighs more than a slip
        bf16=has_gpu,
        use_cpu=not has_gpu,
        logging_steps=1,
        report_to="none",
    )
    dataset = Dataset.from_dict({"prompt": prompts, "number": range(len(tasks))})
    trainer = GRPOTrainer(model, worth, settings, dataset, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()
    trainer.save_state()


if __name__ == "__main__":
    main()
