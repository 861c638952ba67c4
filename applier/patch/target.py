"""The file that a patch edits: where it has a hunk's lines, and its text with some of them replaced."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from applier.diff import changes
from applier.errors import Reason, Refused
from applier.patch.parts import Chosen, Several
from applier.patch.rows import old_side
from applier.snippet.lines import Line, Sign
from applier.syntax.languages import language_of
from applier.syntax.tokens import lex_all
from applier.text import BOM, bare_lines, chomp, ending_of, mixes_endings, source_lines, usual_ending

if TYPE_CHECKING:
    from applier.syntax.source import Source

_MOST_SHOWN = 5  # places, in a refusal
_QUOTE_IT = "Quote the file as it is now"


class Splice(NamedTuple):
    start: int
    stop: int
    rows: list[Line]


class Target:
    def __init__(self, text: str, path: str, rows: list[Line], chosen: Chosen = ()) -> None:
        """A byte order mark is set aside, unless the edit's `rows` quote it."""
        is_quoted = any(row.text.startswith(BOM) for row in old_side(rows))
        self.text, self.path, self.language = text, path, language_of(path)
        self._chosen = iter(chosen)
        self._bom = BOM if text.startswith(BOM) and not is_quoted else ""
        self.raw = source_lines(text.removeprefix(self._bom))
        self.lines = bare_lines(text.removeprefix(self._bom))
        self.ends_line = not self.raw or bool(ending_of(self.raw[-1]))

    @cached_property
    def source(self) -> "Source":
        """It costs a parse, which a patch that matches never needs."""
        from applier.syntax.source import Source

        return Source(self.text, self.path)

    @cached_property
    def plain(self) -> str:
        """With every line ending as LF."""
        return "\n".join(self.lines) + "\n" * (self.ends_line and bool(self.lines))

    def exact_places(self, rows: list[Line]) -> list[int]:
        return self._exact.places([row.text for row in rows])

    def loose_places(self, rows: list[Line]) -> list[int]:
        """Where the filled rows stand, if spacing, quote style and blank lines do not count."""
        return [self._filled[at] for at in self._loose.places(self._keys([row.text for row in rows]))]

    def places(self, rows: list[Line]) -> list[int]:
        return self.exact_places(rows) or self.loose_places(rows)

    @cached_property
    def _exact(self) -> "_Index":
        return _Index(self.lines)

    @cached_property
    def _filled(self) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.strip()]

    @cached_property
    def _loose(self) -> "_Index":
        return _Index(self._keys(self.lines))

    def _keys(self, texts: list[str]) -> list[str]:
        lexed = lex_all([text for text in texts if text.strip()], self.language)
        return [own.key + "".join(own.comment.split()) for own in lexed]

    def spliced(self, splices: list[Splice], *, as_sent: bool, ends_line: bool | None = None) -> str:
        """New lines end like their neighbours. With `as_sent` they end as in the edit, unless that mixes endings."""
        usual = usual_ending(self.raw)
        lines = [*self.raw[:-1], *(line + usual * (not self.ends_line) for line in self.raw[-1:])]
        made, position = list[str](), 0
        for start, stop, rows in splices:
            ending = ending_of(lines[min(start, len(lines) - 1)]) if lines else usual
            made += lines[position:start]
            made += [row.text + (("\r\n" if row.has_cr else "\n") if as_sent else ending) for row in rows]
            position = stop
        text = self._bom + "".join([*made, *lines[position:]])
        if as_sent and mixes_endings(text) and self.text and not mixes_endings(self.text):
            return self.spliced(splices, as_sent=False, ends_line=ends_line)
        return text if (self.ends_line if ends_line is None else ends_line) else chomp(text)

    def rewritten(self, plain: str) -> str:
        """A new version of `plain`, in the file's own line endings."""
        lines = plain.removesuffix("\n").split("\n") if plain else []
        splices = [
            Splice(start, stop, [Line(line, 0) for line in lines[first:last]])
            for start, stop, first, last in changes(self.lines, lines)
        ]
        return self.spliced(splices, as_sent=False, ends_line=plain.endswith("\n"))

    def nowhere(self, rows: list[Line], number: int) -> Refused:
        """Names the first row that differs from the text which is most like them."""
        rows, nearest = [row for row in rows if row.is_filled], None
        keys, number = self._keys([row.text for row in rows]), rows[0].number if rows else number
        votes = Counter(at - row for row, key in enumerate(keys) for at in self._loose.by_line.get(key, ())[:50])
        problem = f"`{rows[0].text.strip()[:100]}` is not in the file" if rows else "the file has no such blank lines"
        if votes:
            start = votes.most_common(1)[0][0]
            pairs = ((row, start + at, key) for at, (row, key) in enumerate(zip(rows, keys)))
            row, at = next(
                ((row, at) for row, at, key in pairs if at < 0 or self._loose.lines[at : at + 1] != [key]),
                (rows[0], start),
            )
            nearest, number = self._filled[min(max(at, 0), len(self._filled) - 1)], row.number
            problem = f"the file does not have `{row.text.strip()[:100]}` where the edit says"
        elif rows and self.lines:
            from rapidfuzz import fuzz, process

            longest = max((row.text.strip() for row in rows), key=len)[:200]
            found = process.extractOne(longest, [line.strip()[:1000] for line in self.lines], scorer=fuzz.WRatio)
            nearest = found[2] if found and self.lines[found[2]].strip() else None
        if nearest is None:
            return Refused(Reason.NO_MATCH, problem, remedy=_QUOTE_IT, snippet_line=number)
        shown = self.source.candidate(nearest)
        problem += f"; the nearest text is `{shown.text[:100]}`, at line {shown.line}"
        return Refused(Reason.NO_MATCH, problem, remedy=_QUOTE_IT, snippet_line=number, candidates=(shown,))

    def which(self, places: list[int], number: int) -> int:
        """The index of the place that the caller has chosen."""
        if (index := next(self._chosen, None)) is None:
            refusal = self.several(places, number)
            refusal.count = len(places)
            raise refusal
        return index

    def several(self, places: list[int], number: int, remedy: str = "Add context that only one has") -> Several:
        shown = tuple(self.source.candidate(at) for at in list(dict.fromkeys(places))[:_MOST_SHOWN])
        lines = ", ".join(str(own.line) for own in shown)
        problem = f"the text to replace is in {len(places)} places, at line{'s' * (len(shown) > 1)} {lines}"
        return Several(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=number, candidates=shown)

    def paired(self, rows: list[Line], start: int) -> list[Line]:
        """The rows with each old one's line as its `hint`. The file's blank lines count, not the edit's."""
        if self.lines[start : start + len(old := old_side(rows))] != [row.text for row in old]:
            for row in old:  # a loose place is that of the first filled row
                if row.is_filled or not start or self.lines[start - 1].strip():
                    break
                start -= 1
        found, sign_above = list[Line](), Sign.CONTEXT
        for row in rows:
            if row.sign is Sign.ADD:
                found.append(row)
                continue
            while row.is_filled and not self.lines[start].strip():
                sign = Sign.DELETE if sign_above is row.sign is Sign.DELETE else Sign.CONTEXT
                found.append(Line(self.lines[start], row.number, sign=sign, hint=start))
                start += 1
            if row.is_filled or (start < len(self.lines) and not self.lines[start].strip()):
                found.append(row._replace(hint=start))
                start, sign_above = start + 1, row.sign
        return found


class _Index:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.by_line: dict[str, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            self.by_line[line].append(at)

    def places(self, wanted: list[str]) -> list[int]:
        """Only the places of the rarest line are looked at."""
        if not wanted:
            return []
        rarest = min(range(len(wanted)), key=lambda at: len(self.by_line.get(wanted[at], ())))
        starts = (at - rarest for at in self.by_line.get(wanted[rarest], ()) if at >= rarest)
        return [start for start in starts if self.lines[start : start + len(wanted)] == wanted]
