"""The manual's links lead somewhere, and its examples are what the product does."""

import re

import pytest

import applier
from tests.commands import PROJECT

PAGES = [PROJECT / folder / "README.md" for folder in ("", "samples", "tests/cases")] + sorted(
    PROJECT.glob("docs/*.md")
)
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
SNIPPETS = (PROJECT / "docs/snippets.md").read_text(encoding="utf-8")
(_, FILE), *BLOCKS = FENCE.findall(SNIPPETS)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def changed_lines(diff):
    return re.findall(r"(?m)^[-+](?![-+]{2} ).+", diff)


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# It's here\n[1](#its-here) [2](a.md#code) [3](b.md) [4](https://b.md)\n```sh\n# code\n```\n")
    assert list(broken_links(page)) == ["a.md#code", "b.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize("at", range(0, len(BLOCKS), 2))
def test_each_snippet_makes_the_diff_below_it(at):
    (_, snippet), (_, diff) = BLOCKS[at : at + 2]
    result = applier.merge(FILE, snippet, path="job.py", engine="structure")
    assert changed_lines(result.diff) == changed_lines(diff) != []


def test_every_reason_for_a_refusal_is_listed():
    cells = re.findall(r"(?m)^\| (.*?) \|", SNIPPETS.partition("## Refusals")[2])
    assert set(re.findall(r"`(\w+)`", " ".join(cells[1:]))) == set(applier.Reason)
