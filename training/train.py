"""Trains the LoRA adapter with PyTorch and peft, and exports it in mlx-lm's format.

usage: python -m training.train EXAMPLES.jsonl OUTPUT_FOLDER
"""

import argparse
import json
import math
import time
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer

from applier.model.hub import BASE_MODEL, DEFAULT_MODEL, model_folder
from applier.model.profiles import PROFILES
from applier.model.prompt import Prompter
from training.batches import FORK_WEIGHT, Sample, batches, sample_of
from training.export import MODULES, RANK, SCALE, export, restore

_WARM_UP = 0.03


@cache
def _prompter() -> Prompter:
    tokenizer = AutoTokenizer.from_pretrained(model_folder(BASE_MODEL))
    return Prompter(tokenizer, PROFILES[DEFAULT_MODEL], frozenset([tokenizer.eos_token_id]))


def _sample(line: str) -> Sample | None:
    return sample_of(json.loads(line), _prompter())


def _losses(model: Any, batch: list[Sample], device: str) -> tuple[Any, Any]:
    """The loss of each answer token, and which of them are forks. Prompt tokens get no logits."""
    width = -(-max(len(sample.tokens) for sample in batch) // 64) * 64
    tokens = torch.tensor([sample.tokens + [0] * (width - len(sample.tokens)) for sample in batch])
    roles = torch.zeros_like(tokens)
    for row, sample in enumerate(batch):
        roles[row, sample.answer_start : len(sample.tokens)] = 1
        roles[row, sample.forks] = 2
    places = roles.flatten().nonzero()[:, 0]
    is_fork = (roles.flatten()[places] == 2).to(device)
    tokens, places = tokens.to(device), places.to(device)
    with torch.autocast(device, dtype=torch.bfloat16, enabled=device == "cuda"):
        # Padding is on the right, where causal attention never looks.
        hidden = model.model(input_ids=tokens, use_cache=False).last_hidden_state
        logits = model.lm_head(hidden.flatten(0, 1)[places - 1])
    return torch.nn.functional.cross_entropy(logits.float(), tokens.flatten()[places], reduction="none"), is_fork


def train(model: Any, samples: list[Sample], arguments: argparse.Namespace, device: str) -> None:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, betas=(0.9, 0.98), weight_decay=0.0, fused=device == "cuda")
    started, seen, totals = time.monotonic(), 0, torch.zeros(4, device=device)
    for step, batch in enumerate(batches(samples, arguments.batch_tokens, arguments.seed), 1):
        progress = (time.monotonic() - started) / (60 * arguments.minutes)
        if progress >= 1:
            break
        rate = min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
        optimizer.param_groups[0]["lr"] = arguments.learning_rate * rate
        losses, is_fork = _losses(model.get_base_model(), batch, device)
        (losses * (1 + (FORK_WEIGHT - 1) * is_fork)).mean().backward()
        torch.nn.utils.clip_grad_norm_(trained, 0.5)
        optimizer.step()
        optimizer.zero_grad()
        seen += sum(len(sample.tokens) for sample in batch)
        totals += torch.stack(
            [losses.mean(), torch.ones_like(losses[0]), (losses * is_fork).sum(), is_fork.sum()]
        ).detach()
        if step % 100 == 0:
            loss, fork_loss = totals[0] / totals[1], totals[2] / totals[3]
            print(
                f"step {step}, {progress:.0%}, {seen:,} tokens: loss {loss:.4f}, at forks {fork_loss:.3f}", flush=True
            )
            totals.zero_()
    print(f"trained on {seen:,} tokens in {step - 1} steps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path, help="an exported adapter to start from")
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    parser.add_argument("--batch-tokens", type=int, default=16384)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with Pool() as pool, arguments.examples.open(encoding="utf-8") as lines:
        samples = list(filter(None, pool.imap(_sample, lines, chunksize=64)))
    print(f"{len(samples):,} regions, {sum(bool(sample.forks) for sample in samples):,} with forks", flush=True)

    torch.manual_seed(arguments.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dtype = torch.bfloat16 if device == "cuda" else torch.float32
    base = AutoModelForCausalLM.from_pretrained(model_folder(BASE_MODEL), dtype=dtype).to(device)
    names = [module.split(".")[-1] for module in MODULES]
    model = get_peft_model(base, LoraConfig(r=RANK, lora_alpha=round(SCALE * RANK), target_modules=names))
    if arguments.resume:
        restore(model, arguments.resume)
    for module in model.modules():
        module.cast_input_dtype_enabled = False  # autocast does it, without a float32 copy of every activation
    train(model, samples, arguments, device)
    export(model, min(samples, key=lambda sample: abs(len(sample.tokens) - 200)).tokens, arguments.output)


if __name__ == "__main__":
    main()
