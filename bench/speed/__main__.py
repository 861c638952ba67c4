"""Print the speed table for this machine."""

import argparse
import json
import platform
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from applier.model.devices.device import describe_device, processor
from applier.model.hub import DEFAULT_MODEL
from bench.speed.aligner import real_snippets, repetitive_files
from bench.speed.model import ModelBench
from bench.speed.processes import cold_start, hook, one_file, replies
from bench.speed.rows import Row
from bench.speed.workload import load_workload, real_cases

MODEL_PARTS = ("cold", "decoders", "product", "large")
PARTS = ("snippets", "repetitive", "commands", "replies", "hook", *MODEL_PARTS)


def _show(rows: Iterable[Row]) -> None:
    for row in rows:
        print(row, flush=True)


def _show_tallies(bench: ModelBench, device: str, save: Path | None) -> None:
    """Of the latest model. Prompt and decoded tokens went through it; merged ones are the files'."""
    for model, tallies in list(bench.tallies.items())[-1:]:
        print(f"\n{model:<30}    files   passes   prompt  decoded   merged  seconds  merged/second")
        print("".join(f"{name:<30}{tally}\n" for name, tally in tallies.items()), flush=True)
    if save:
        speeds = {
            f"{model}\n{device}": {name: tally.file_tokens / tally.total for name, tally in tallies.items()}
            for model, tallies in bench.tallies.items()
        }
        save.write_text(json.dumps(speeds, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, help="by default all, but `large` only on a GPU")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--files", type=int, help="whole files to decode (default: 8 on a GPU, 3 on a CPU)")
    parser.add_argument("--workload", type=Path, help="a copy of ~/.cache/apply-edit-bench/speed.json")
    parser.add_argument("--save", type=Path, help="write the decoders' speeds here, for bench.speed.plot")
    parser.add_argument("--cases", type=Path, help="what `python -m bench.real` prints (default: made on first use)")
    parser.add_argument("--beside", type=Path, metavar="FOLDER", help="another checkout, to run on the same snippets")
    parser.add_argument("--fastedit", type=Path, metavar="PYTHON", help="one that has the package `fastedits`")
    args = parser.parse_args()
    parts, cases, edits = args.only or PARTS, partial(real_cases, args.cases), partial(load_workload, args.workload)
    print(f"{processor()}; {platform.system()}, Python {platform.python_version()}\n")
    _show(real_snippets(cases(), args.beside, args.fastedit) if "snippets" in parts else ())
    _show(repetitive_files() if "repetitive" in parts else ())
    _show(one_file(cases(), args.beside) if "commands" in parts else ())
    _show(replies(cases(), args.beside) if "replies" in parts else ())
    _show(hook(edits()) if "hook" in parts else ())
    if set(parts).isdisjoint(MODEL_PARTS):
        return
    workload = edits()
    device = describe_device()
    print(f"\n{args.model} on {device.name}; MLX {device.mlx_version}\n")
    _show(cold_start(workload, args.model, on_gpu=device.is_gpu) if "cold" in parts else ())
    bench = ModelBench(workload, args.model, files=args.files or (8 if device.is_gpu else 3), on_gpu=device.is_gpu)
    _show(bench.decoders() if "decoders" in parts else ())
    _show(bench.product() if "product" in parts else ())
    _show_tallies(bench, device.name, args.save)
    if "large" in parts and (args.only or device.is_gpu):
        _show(bench.decoders(large=True))
        _show_tallies(bench, device.name, args.save)


if __name__ == "__main__":
    main()
