"""Refits applier/align/weights.toml in place, and prints how the real snippets fare, cross-validated by file."""

import argparse
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from applier.align.decide import WEIGHTS_FILE
from training.fit.calibration import report
from training.fit.examples import examples_of
from training.fit.folds import Part, fit
from training.fit.sets import REAL, SETS, cases_of, is_wrapped, sent_again
from training.fit.weightsfile import write_weights


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.fit", description=__doc__)
    parser.add_argument(
        "--cases",
        type=Path,
        default=Path.home() / ".cache/apply-edit-bench/fit",
        metavar="FOLDER",
        help="where the sets of cases are made on first use, and kept",
    )
    parser.add_argument("--clones", type=Path, metavar="FOLDER", help="as for `python -m bench.commits`")
    parser.add_argument("--dry-run", action="store_true", help="print the figures, and keep the weights")
    arguments, parts = parser.parse_args(), list[Part]()
    with Pool() as pool:
        spread = partial(pool.map, chunksize=4)
        for name in SETS:
            cases = cases_of(name, arguments.cases, arguments.clones)
            again = sent_again(name, cases)
            parts.append(Part(name, cases, spread(examples_of, cases), again, spread(examples_of, again)))
        weights, rated = fit(parts, pool)
    real = next(part.cases for part in parts if part.name == REAL)
    if not arguments.dry_run:
        write_weights(weights, WEIGHTS_FILE)
    for wrapped in (False, True):
        print("In stray quotes:" if wrapped else "Real snippets:")
        print(*report([own for case, own in zip(real, rated) if is_wrapped(case) == wrapped]), sep="\n")


if __name__ == "__main__":
    main()
