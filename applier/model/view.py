"""A region as the model sees it, and the way back from its answer to the file's bytes."""

from collections.abc import Iterator

from applier.diff import changes
from applier.model.folds import SIGN, Folds
from applier.model.liberties import strays
from applier.model.regions import Region, Variant
from applier.model.task import MARKER, Task
from applier.patterns import lazy
from applier.snippet.lines import Role
from applier.text import bare_lines, chomp, margin_of

_KEEPS = (4, 2, 1)  # lines beside each place where readings part, as the tokens allow
_AMPLE = 900  # tokens, beyond which a region is folded further even if the budget has room
_MOST_DEFINITIONS = 6  # whose headers stay in sight
_LONGEST_INSTRUCTION = 400  # characters
_TOKEN = lazy(r" ?[A-Z]?[a-z]{1,8}| ?[A-Z]{1,3}| ?[^\w\s]{1,2}|\n\s*|\S")


def _filled(lines: list[str]) -> list[str]:
    """Blank lines would only split the model's vote. They are put back from the file and the snippet."""
    return [line for line in map(str.rstrip, lines) if line]


class View:
    def __init__(self, region: Region, keep: int) -> None:
        self.region = region
        plan = region.variants[0].reading.plan
        source, snippet = plan.source, plan.snippet
        code, edit = _filled(region.code), _filled(region.edit)
        readings = [_filled(variant.lines) for variant in region.variants]
        self._folds = Folds(code, edit, readings, set(_headers(region)), keep)
        changed = (splice.start for variant in region.variants for splice in variant.reading.splices)
        first = source.below_blanks(min((start for start in changed if start >= region.span.start), default=0))
        around = source.ancestors(min(first, region.span.stop - 1)) if region.span else ()
        above = sorted(line for line in around if line < region.span.start)
        self._above = self._folds.folded(_filled([source.lines[line] for line in above]))
        self._above += [SIGN] * (source.above_blanks(region.span.start) > (above[-1] + 1 if above else 0))
        # A margin after the prompt's newline would share a token with it on a server, and not here.
        self._above[:0] = [SIGN] * any(map(margin_of, (self._above + code)[:1]))
        self._below = [SIGN] * (source.below_blanks(region.span.stop) < len(source))
        self._is_depth_meant = source.language.offside

        shown_code, shown_edit = self.shown(code), _joined(self._folds.folded(edit))
        texts = [(self.shown(lines), variant.reading.cost) for lines, variant in zip(readings, region.variants)]
        notes = {row.text.strip() for row in snippet.rows if row.role is Role.REMOVAL}
        rows = bare_lines(shown_edit)
        if plan.job.has_signs:
            rows = [row.removeprefix("+") for row in rows if not row.startswith("-")]
        rows = [row for row in rows if MARKER not in row and row.strip() not in notes]
        lines = [*rows, *(line for text in (shown_code, *(text for text, _ in texts)) for line in bare_lines(text))]
        instruction = snippet.intent.instruction[:_LONGEST_INSTRUCTION].strip() or None
        allowed = frozenset(line.lstrip(" \t") for line in lines)
        self.task = Task(shown_code, shown_edit, source.language.name, instruction, tuple(texts), allowed)
        # By a rule, not by a tokenizer: no model need be loaded for it, and every machine and server gets the same.
        longest = max((text for text, _ in texts), key=len)
        self.tokens = len(_TOKEN.findall(f"{instruction} {shown_code}{shown_edit}{longest}")) + 20

    @classmethod
    def within(cls, region: Region, budget: float) -> "View":
        """The fullest that costs no more, or else the smallest."""
        for keep in _KEEPS:
            if (view := cls(region, keep)).tokens <= min(budget, _AMPLE if keep == _KEEPS[0] else budget):
                break
        return view

    def shown(self, lines: list[str]) -> str:
        """What the model would write for these lines in the region's place."""
        return _joined([*self._above, *self._folds.folded(_filled(lines)), *self._below])

    def variant_of(self, text: str) -> Variant | None:
        """The reading that the text is, but for spaces that mean nothing."""
        for trim in (str.rstrip, *[str.strip] * (not self._is_depth_meant)):
            wanted = list(map(trim, _filled(bare_lines(text))))
            for variant, (own, _) in zip(self.region.variants, self.task.readings):
                if list(map(trim, bare_lines(own))) == wanted:
                    return variant
        return None

    def lines_of(self, text: str) -> list[str] | None:
        """With endings and blank lines. None if the text changes the headers around the region, or strays."""
        if variant := self.variant_of(text):
            return variant.lines
        lines = _filled(bare_lines(text))
        start, stop = len(self._above), len(lines) - len(self._below)
        if stop < start or lines[:start] + lines[stop:] != self._above + self._below:
            return None
        lines, region = self._folds.unfolded(lines[start:stop]), self.region
        texts = (lines, region.code, region.edit, *(variant.lines for variant in region.variants))
        own, code, edit, *readings = ([line.strip() for line in _filled(text)] for text in texts)
        return None if strays(own, code, edit, readings) else _restored(lines, region)


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _headers(region: Region) -> Iterator[str]:
    """Of the blocks around what the readings change, and of the definitions that they add or delete."""
    plans = [variant.reading.plan for variant in region.variants]
    source, snippet, unsettled = plans[0].source, plans[0].snippet, set(region.code)
    starts = {splice.start for variant in region.variants for splice in variant.reading.splices}
    starts = {start for start in starts if start in region.span}
    if len(plans) > 1:
        starts -= {own.start for own in set.intersection(*({*variant.reading.splices} for variant in region.variants))}
    yield from (source.lines[line].strip() for start in starts for line in source.ancestors(start))
    gone = sorted({line for plan in plans for line in plan.gone if line in source.definitions and line in region.span})
    yield from [source.lines[line].strip() for line in gone if source.raw[line] in unsettled][:_MOST_DEFINITIONS]
    shown = {line.strip() for line in region.edit}
    new = sorted({row for plan in plans for row in plan.added if row in snippet.definitions})
    yield from [text for row in new if (text := snippet.lines[row].strip()) in shown][:_MOST_DEFINITIONS]


def _with_blanks_above(lines: list[str]) -> list[list[str]]:
    """Each line that is not blank, after the blank ones above it. The last group has those at the end."""
    groups: list[list[str]] = [[]]
    for line in lines:
        groups[-1].append(line)
        groups += [[]] * bool(line.strip())
    return groups


def _restored(lines: list[str], region: Region) -> list[str]:
    """A line takes its bytes and the blank lines above it from the best reading, or from where it was copied."""
    best, ending = region.variants[0].lines, region.variants[0].reading.plan.source.ending
    known: dict[tuple[str | None, str], list[str]] = {}  # by the line above, if that is the same, and the line
    for text in (region.code, *(variant.lines for variant in region.variants), region.edit):
        filled = _filled(text)
        for above, line, group in zip(["", *filled], filled, _with_blanks_above(text)):
            known.setdefault((above.strip(), line.strip()), group)
            known[None, line.strip()] = min(known.get((None, line.strip()), group), group, key=len)

    def copied(at: int) -> list[str]:
        line, above = lines[at], lines[at - 1].strip() if at else ""
        *blanks, raw = known.get((above, line.strip())) or known.get((None, line.strip()), [""])
        return [*blanks, raw if chomp(raw).rstrip() == line else line + ending]

    groups = _with_blanks_above(best)
    for start, stop, new_start, new_stop in reversed(changes(_filled(best), lines)):
        if (
            stop + 1 < len(groups)
            and new_stop
            and (pair := (lines[new_stop - 1].strip(), lines[new_stop].strip())) in known
        ):
            groups[stop] = [*known[pair][:-1], groups[stop][-1]]
        groups[start:stop] = map(copied, range(new_start, new_stop))
    return [line for group in groups for line in group]
