"""The kinds of careless snippet, and how often each is tried first. `bench.commits.compare` checks the mix."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from bench.commits.careless import hurried, plans, slips
from bench.commits.careless.draft import Draft
from bench.commits.careless.layout import Layout

Slip = Callable[[Layout, Random], bool]


@dataclass(frozen=True)
class Kind:
    name: str
    weight: float  # high for a kind that few edits allow
    plan: Callable[[Draft, Random], bool]
    slip: Slip | None = None


KINDS = (
    Kind("both-sides", 4, plans.both_sides),
    Kind("one-sided", 2.5, plans.one_side),
    Kind("no-context", 7, plans.no_context),
    Kind("fragment", 5.5, plans.one_stretch, slips.no_markers),
    Kind("whole-file", 14, plans.whole_file),
    Kind("restated", 24, plans.restated),
    Kind("header-path", 9, plans.header_path),
    Kind("open-block", 12, plans.open_block),
    Kind("omission", 6, plans.omission),
    Kind("stated-deletion", 400, plans.stated_deletion),
    Kind("renamed", 200, plans.renamed),
    Kind("new-definition", 22, plans.new_definition),
    Kind("new-section", 100, plans.new_section),
    Kind("lookalike", 30, plans.lookalike),
    Kind("signs", 0.8, plans.signs),
    Kind("forgotten-marker", 80, plans.restated, slips.forgotten_marker),
    Kind("out-of-order", 3, plans.both_sides, slips.out_of_order),
    Kind("dropped-comments", 50, plans.restated, slips.dropped_comments),
)
HURRIED = (Kind("hurried", 1, hurried.thin), Kind("hurried", 1.5, hurried.by_blocks))
# These may come on top of a kind that has no slip of its own: (tag, how often it is tried, slip).
HABITS: tuple[tuple[str, float, Slip], ...] = (
    ("no-marker", 0.2, slips.no_markers),
    ("unmarked-end", 0.45, slips.unmarked_end),
    ("dedented", 0.3, slips.dedented),
)
