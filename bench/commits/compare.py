"""Print the share of cases with each trait in two sets, to see whether generated snippets are like real ones."""

import argparse
from collections import Counter
from pathlib import Path

from bench.casefiles import read_cases
from bench.commits.traits import traits


def shares(place: Path, without: str | None) -> tuple[int, dict[str, float]]:
    """How many cases were measured, and the share of them with each trait."""
    total, counts = 0, Counter[str]()
    for case in read_cases(place):
        if case["expected"] is not None and without not in case.get("tags", ()):
            total += 1
            counts.update({trait: int(holds) for trait, holds in traits(case).items()})
    return total, {trait: count / total for trait, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.commits.compare", description=__doc__)
    parser.add_argument("real", type=Path)
    parser.add_argument("generated", type=Path)
    parser.add_argument("--without", metavar="TAG", help="leave out the cases with this tag")
    args = parser.parse_args()
    (real_total, real), (total, generated) = (shares(place, args.without) for place in (args.real, args.generated))
    if not real_total or not total:
        parser.error(f"no cases in {args.generated if real_total else args.real}")
    print(f"{'':36}{'real':>6}{'generated':>11}{'gap':>6}\n{'cases':36}{real_total:6}{total:11}")
    for trait, share in real.items():
        print(f"{trait:36}{share:6.0%}{generated[trait]:11.0%}{round(100 * (generated[trait] - share)):+6}")


if __name__ == "__main__":
    main()
