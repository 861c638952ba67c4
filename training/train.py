"""Trains the LoRA adapter with PyTorch, and exports it in mlx-lm's format.

usage: python -m training.train EXAMPLES.jsonl... OUTPUT_FOLDER
"""

import argparse
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

import torch

from applier.model.hub import BASE_MODEL, model_folder
from training.batches import LONGEST, Batch, batches, epochs, read_samples, shape_for
from training.export import restore, save, write_probe
from training.network import Network

_WARM_UP = 0.03  # of the time
_DIVISOR = 64  # of a batch's summed loss: constant, so that a decision counts the same among many copies as among few
_SPIKE = 2.0  # gradients are clipped to this many times their recent norm, which falls a lot in a run
_REPORT_SECONDS, _CHECK_SECONDS = 20, 60


def _gradient(network: Network, batch: Batch) -> torch.Tensor:
    parts = torch.autograd.grad(network.scores(batch)[0].sum(), list(network.adapter.values()))
    return torch.cat([part.flatten() for part in parts])


def _compile(network: Network, batch: Batch) -> None:
    """The network stays plain unless the compiled one runs here, and gives the same gradient."""
    started, plain = time.monotonic(), _gradient(network, batch)
    try:
        network.set_compiled(True)
        agreement = torch.cosine_similarity(plain, _gradient(network, batch), 0).item()
        print(f"compiled in {time.monotonic() - started:.0f} s; gradients agree to {agreement:.4f}", flush=True)
        if agreement > 0.8:  # rounding alone makes them differ, the more so the better the model
            return
    except Exception:  # compilers and kernels share no base of errors
        traceback.print_exc()
    print("training WITHOUT compilation, which is slower", flush=True)
    network.set_compiled(False)


def _check(network: Network, held_out: list[Batch]) -> None:
    loss, exact, count = 0.0, 0, sum(len(batch.samples) for batch in held_out)
    for batch in held_out:
        # Under `no_grad` it would be compiled again.
        losses, is_first = (own.detach().cpu() for own in network.scores(batch))
        lengths = [sample.answer_length for sample in batch.samples]
        loss += losses.sum().item()
        exact += sum(bool(own.all()) for own in is_first[: sum(lengths)].split(lengths))
    if count:
        print(f"check: loss {loss / count:.3f} an example, {exact / count:.2%} of {count:,} exact", flush=True)


def _step(network: Network, batch: Batch, optimizer: torch.optim.Optimizer, usual_norm: torch.Tensor) -> torch.Tensor:
    """Never waits for the GPU. Returns the summed loss, and updates `usual_norm`."""
    loss = network.scores(batch)[0].sum()
    (loss / _DIVISOR).backward()
    gradients = [parameter.grad.nan_to_num_(0, 0, 0) for parameter in network.adapter.values()]
    norm = torch.stack([gradient.norm() for gradient in gradients]).norm()
    usual_norm.copy_(torch.where(usual_norm > 0, usual_norm, norm))
    clipped = torch.minimum(norm, _SPIKE * usual_norm)
    usual_norm.lerp_(clipped, 0.05)
    for gradient in gradients:
        gradient.mul_(clipped / (norm + 1e-12))
    optimizer.step()
    optimizer.zero_grad()
    return loss.detach()


def train(network: Network, stream: Iterator[Batch], held_out: list[Batch], arguments: argparse.Namespace) -> None:
    trained = list(network.adapter.values())
    optimizer = torch.optim.AdamW(trained, betas=(0.9, 0.99), weight_decay=0.01, fused=trained[0].is_cuda)
    usual_norm, loss = trained[0].new_zeros(()), trained[0].new_zeros(())
    steps = seen = tokens = examples = 0
    _check(network, held_out)
    started = reported = checked = time.monotonic()
    while (progress := (time.monotonic() - started) / (60 * arguments.minutes)) < 1:
        batch, steps = next(stream), steps + 1
        rate = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        optimizer.param_groups[0]["lr"] = arguments.learning_rate * rate
        loss += _step(network, batch, optimizer, usual_norm)
        count = sum(len(sample.tokens) for sample in batch.samples)
        seen, tokens, examples = seen + count, tokens + count, examples + len(batch.samples)
        if steps == 20 or time.monotonic() - reported > _REPORT_SECONDS:
            report = f"loss {loss.item() / examples:.3f} an example, gradient {usual_norm.item():.3g}"
            speed = tokens / (time.monotonic() - reported)
            print(f"step {steps}, {progress:.0%}: {speed:,.0f} tokens/s, {report}", flush=True)
            if time.monotonic() - checked > _CHECK_SECONDS:
                _check(network, held_out)
                save(network, arguments.output)  # in case the run is cut short
                checked = time.monotonic()
            loss.zero_()
            tokens, examples, reported = 0, 0, time.monotonic()
    save(network, arguments.output)
    print(f"trained on {seen:,} tokens in {steps:,} steps", flush=True)
    _check(network, held_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, nargs="+")
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path, help="an exported adapter to start from")
    parser.add_argument("--check", type=Path, help="held-out examples, scored each minute")
    parser.add_argument("--minutes", type=float, default=8, help="counted from the end of compilation")
    parser.add_argument("--learning-rate", type=float, default=1.5e-3)
    parser.add_argument("--batch-tokens", type=int, default=32768)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-compile", action="store_true", help="slower, and needs no compiler or flash attention")
    arguments = parser.parse_args()
    if arguments.batch_tokens < LONGEST:
        parser.error(f"--batch-tokens must be at least {LONGEST}")
    if arguments.output.is_file():
        parser.error(f"the output, {arguments.output}, is not a folder")
    samples = read_samples(arguments.examples)  # before CUDA starts, since it forks
    held_out = read_samples([arguments.check]) if arguments.check else []
    if not samples:
        parser.error("there are no examples to train on")
    shape = shape_for(samples, arguments.batch_tokens)
    stream = batches(epochs(samples, arguments.seed), shape)

    torch.manual_seed(arguments.seed)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
    network = Network(model_folder(BASE_MODEL), device, dtype)
    if arguments.resume:
        restore(network, arguments.resume)
    if device == "cuda" and not arguments.no_compile:
        _compile(network, next(stream))
    train(network, stream, list(batches(held_out, shape)), arguments)
    torch.set_float32_matmul_precision("highest")
    write_probe(min(samples, key=lambda sample: abs(len(sample.tokens) - 200)), arguments.output)


if __name__ == "__main__":
    main()
