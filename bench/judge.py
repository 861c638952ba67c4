"""Names the outcome of a case."""

from collections import Counter

from applier.syntax.source import Source
from applier.text import without_blanks
from bench.casefiles import Case


def judge(case: Case, text: str | None) -> str:
    """`exact` to the byte, `right` but for blank lines, `refused`, `wrong`, or `lost` if a line of code is gone that
    the file and the answer both have. A refusal that the case allows is right, except with thin context."""
    if text is None:
        return "exact" if case["may_refuse"] and case.get("context") != "thin" else "refused"
    good = _answers(case)
    if fits(case, text):
        return "exact" if text in good else "right"
    return "lost" if good and (_code(case["original"], case) & _code(good[0], case)) - _code(text, case) else "wrong"


def fits(case: Case, text: str) -> bool:
    """Whether it is `exact` or `right`."""
    if "loose" in case.get("tags", ()) and text != case["original"]:
        return any(_is_loosely(text, own, case) for own in _answers(case))
    return any(without_blanks(text) == without_blanks(own) for own in _answers(case))


def _answers(case: Case) -> list[str]:
    return [result for result in (case["expected"], *case["also_ok"]) if result is not None]


def is_right(outcome: str) -> bool:
    return outcome in ("exact", "right")


def _code(text: str, case: Case) -> Counter[str]:
    source = Source(text, case["path"])
    return Counter(source.keys[line] for line in range(len(source)) if source.is_telling(line))


def _is_loosely(text: str, expected: str, case: Case) -> bool:
    """For another tool's answer: new comments and indentation with no meaning may differ, but no marker may leak.

    With the tag `any-order`, so may the place of the new lines.
    """
    got, wanted, had = (Source(own, case["path"]) for own in (text, expected, case["original"]))
    trim = str.rstrip if got.language.offside and not got.language.prose else str.strip

    def code(source: Source) -> list[str]:
        kept = (
            at for at in range(len(source)) if source.is_code(at) or (source.quoted[at] and source.language.docstrings)
        )
        lines = [trim(source.lines[at]) for at in kept if not source.is_blank(at)]
        return sorted(lines) if "any-order" in case["tags"] else lines

    ours, theirs, old = (set(map(trim, source.lines)) - {""} for source in (got, wanted, had))
    leaks = any("..." in line for line in ours - theirs - old)
    return code(got) == code(wanted) and not leaks and theirs & old <= ours


def summary(outcomes: list[str]) -> str:
    counts, total = Counter(outcomes), max(len(outcomes), 1)
    right = counts["exact"] + counts["right"]
    shown = {"right": right, "exact": counts["exact"], "refused": counts["refused"]}
    shown |= {"wrong": counts["wrong"] + counts["lost"], "of which lose code": counts["lost"]}
    return f"{len(outcomes):5} cases  " + "  ".join(
        f"{name} {count} ({count / total:.1%})" for name, count in shown.items()
    )
