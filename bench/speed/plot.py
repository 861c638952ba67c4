"""Draw the speeds that `python -m bench.speed --save` wrote. Needs matplotlib."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed.plot", description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, default=Path("docs/speed.png"))
    args = parser.parse_args()
    panels = {title: speeds for run in args.runs for title, speeds in json.loads(run.read_text()).items()}
    figure = Figure(figsize=(8, 2.1 * len(panels)), layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (title, speeds) in zip(column, panels.items()):
        colours = ["#1f6feb" if name.startswith(("our", "the product")) else "#9aa4af" for name in speeds]
        bars = axes.barh(list(speeds), list(speeds.values()), color=colours, log=True)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_title(title.replace("\n", " on "), loc="left", fontsize=10)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    column[-1].set_xlim(1, 4 * max(speed for speeds in panels.values() for speed in speeds.values()))
    column[-1].set_xlabel("tokens of the merged file per second, prompt time included")
    figure.savefig(args.output, dpi=110)


if __name__ == "__main__":
    main()
