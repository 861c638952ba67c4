"""Where each row could stand in the file, with a rough estimate of how well it fits there."""

import math
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import islice

from rapidfuzz import fuzz, process

from applier.align.decide import ESTIMATES
from applier.align.job import MOST_PLACES, Job
from applier.snippet.lines import Sign
from applier.snippet.markers import comment_body
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD

_NEAREST = 2
_SIMILAR = 5
_RARE = 4  # times in the file


class Pairs:
    def __init__(self, job: Job) -> None:
        self.job, self._source, self._snippet = job, job.source, job.snippet
        self.rows = [row for row in job.filled if job.snippet.sign(row) is not Sign.ADD]
        self.breadth = ESTIMATES["long_snippet_share"] if len(job.filled) > ESTIMATES["long_snippet"] else 1.0
        self.horizon = ESTIMATES["horizon"] * self.breadth
        self._gains: dict[tuple[int, int], float] = {}
        self._lines: dict[tuple[int, int], dict[int, float]] = {}
        self._homes = cache(job.homes)
        keys = list(job.source.places)
        self.settled = _settled(job)
        self._changing = {row for row in self.rows if row not in self.settled and self._may_change(row)}
        self.widths = [self._width(rows) for rows in job.hunk_rows]
        self._most_seeds = int(max(ESTIMATES["seeds"] * self._share(self.rows) ** 2, ESTIMATES["least_width"]))
        self._most_alike = min(self._most_seeds, MOST_PLACES)
        self._likely = {
            row: {self.settled[row]} if row in self.settled else self._own_places(row, keys) for row in self.rows
        }
        for rows in job.hunk_rows:
            self._spread([row for row in rows if row in self._likely])

    def _share(self, rows: list[int]) -> float:
        """Of the usual effort, that each of these rows gets."""
        return min(ESTIMATES["open_rows"] / (sum(row not in self.settled for row in rows) or 1), 1)

    def _width(self, rows: list[int]) -> int:
        """Of the beam, in a hunk."""
        return int(max(ESTIMATES["width"] * min(self.breadth, self._share(rows)), ESTIMATES["least_width"]))

    def lines_for(self, row: int, after: int) -> dict[int, float]:
        """The places to try when the last anchor is at line `after`, with their gains."""
        if (found := self._lines.get((row, after))) is None:
            lines = self._likely[row] if row in self.settled else self._lines_after(row, after)
            found = self._lines[row, after] = {line: self.gain(row, line) for line in lines}
        return found

    def _lines_after(self, row: int, after: int) -> set[int]:
        source, places = self._source, self._snippet.places[row]
        index = bisect_right(places, after)
        found = self._likely[row].union(places[index : index + _NEAREST])
        if after == NO_LINE:
            return found.union(places[-1:])
        nearby = [source.next_filled(after, 1), source.next_code(after)]
        if places and row in self.job.firsts and (name := self._snippet.head(row)):
            # The file may have the row elsewhere, while the block that was just shown has another value.
            block = (after, source.parents[after])
            namesakes = source.headed(name)[: self._most_seeds]
            nearby += [line for line in namesakes if source.parents[line] in block][:_NEAREST]
        if self._snippet.closers[row]:
            ends = [source.ends[up] for up in source.lineage(after)]
            found.update(end for end in [*ends, *places[-1:]] if end > after and self.job.is_quote(row, end))
            nearby += [end for end in ends[:2] if end > after and source.closers[end]]
        return found.union(self._versions_among(row, nearby))

    def gain(self, row: int, line: int) -> float:
        if (gain := self._gains.get((row, line))) is None:
            job, source, snippet = self.job, self._source, self._snippet
            gain = self._quote_gain(row, line) if job.is_quote(row, line) else self._version_gain(row, line)
            parent, old_parent = snippet.parents[row], source.parents[line]
            if parent != NO_LINE and old_parent != NO_LINE and job.is_quote(parent, old_parent):
                gain += ESTIMATES["same_parent"]
            if (homes := self._homes(row)) and homes.isdisjoint(source.ancestors(line)):
                gain = min(gain, ESTIMATES["other_definition"])
            gain -= ESTIMATES["outside_frame"] * job.is_outside_exact_frame(row, line)
            self._gains[row, line] = gain
        return gain

    def _quote_gain(self, row: int, line: int) -> float:
        job, snippet = self.job, self._snippet
        rarity = min(ESTIMATES["rare_quote"], ESTIMATES["quote"] + len(snippet.keys[row]) / 10)
        gain = max(rarity - math.log(len(snippet.places[row])), ESTIMATES["quote"])
        return (
            (ESTIMATES["brackets"] if snippet.is_weak(row) else gain)
            + ESTIMATES["same_depth"] * (job.shift(row, line) == 0)
            + ESTIMATES["hunk_edge"] * (row in job.firsts or row in job.lasts)
            + ESTIMATES["header"] * (row in snippet.definitions)
            + ESTIMATES["signed"] * (snippet.sign(row) is not Sign.NONE)
            + ESTIMATES["stated_line"] * (snippet.rows[row].hint == line)
        )

    def _version_gain(self, row: int, line: int) -> float:
        source, snippet, likeness = self._source, self._snippet, self.job.likeness
        name, old_name = snippet.head(row), source.head(line)
        if snippet.is_import(row) and source.is_import(line):
            is_plain = any(likeness.of_imports(row, line))
        else:
            is_plain = bool(old_name and name) and (name == old_name or self.job.intent.replaces(old_name or ""))
        if is_plain or line in self.job.renames.lines_before(row) or likeness.toggles_comment(row, line):
            return ESTIMATES["plain_version"] * (1 + (row in snippet.definitions and line in source.definitions))
        if snippet.kinds[row] is not source.kinds[line]:
            return -math.inf
        gain = ESTIMATES["likeness"] * (likeness.of(row, line) - ESTIMATES["even_likeness"])
        if not self.job.quotes_in_hunk(row) and row not in self.job.new_definitions:
            gain += ESTIMATES["only_hold"]
        floor = ESTIMATES["new_header"] if snippet.opens(row) and source.opens(line) else -math.inf
        return max(min(gain, 0 if snippet.places[row] else ESTIMATES["plain_version"]), floor)

    def _may_change(self, row: int) -> bool:
        snippet = self._snippet
        is_filler = snippet.is_weak(row) and not snippet.closers[row] and snippet.places[row]
        return snippet.sign(row) is Sign.NONE and not is_filler

    def _versions_among(self, row: int, lines: list[int]) -> list[int]:
        length, least = len(self._source.keys), ESTIMATES["unlike"]
        return [line for line in lines if row in self._changing and 0 <= line < length and self.gain(row, line) > least]

    def _own_places(self, row: int, keys: list[str]) -> set[int]:
        """The lines that are this row, or that it may be a new version of."""
        job, source, snippet = self.job, self._source, self._snippet
        places = set(snippet.places[row]) if len(snippet.places[row]) <= MOST_PLACES else set()
        if not places and snippet.lexed[row].comment:
            places = {line for line in snippet.places[row] if source.lexed[line].comment == snippet.lexed[row].comment}
        if row not in self._changing:
            return places
        imports = source.imports if snippet.is_import(row) else []
        lines = [line for line in imports if all(job.likeness.of_imports(row, line))]
        lines += job.renames.lines_before(row)[:MOST_PLACES]
        is_edge = row in job.firsts or row in job.lasts
        is_inner = job.is_new_body(row)
        if not snippet.places[row] and (is_edge or not is_inner):
            similar = process.extract(snippet.keys[row], keys, scorer=fuzz.ratio, limit=_SIMILAR, score_cutoff=55)
            lines += [line for key, _, _ in similar for line in source.places[key][: self._most_alike]]
            rare = (
                word for word in WORD.findall(snippet.keys[row]) if is_edge and 0 < source.word_counts[word] <= _RARE
            )
            lines += [line for word in islice(rare, _SIMILAR) for line in source.lines_using(word)]
            lines += source.headed(snippet.head(row) or "")[: self._most_alike]
            lines += source.find(comment_body(snippet.lines[row]) or "")[:MOST_PLACES]
            if row in snippet.definitions and job.intent.outgoing_stems:
                lines += [line for line, old in source.definitions.items() if job.intent.replaces(old.short_name)]
        return places | {line for line in lines if self.gain(row, line) > ESTIMATES["unlike"] / 2}

    def _spread(self, rows: list[int]) -> None:
        """The search runs forwards, so a hunk's common lines are offered the places just above its telling ones."""
        likely, places = self._likely, self._snippet.places
        if rows and not any(likely[row] for row in rows):
            rarest = min(rows, key=lambda row: len(places[row]) or math.inf)
            likely[rarest] = {*places[rarest][: self._most_seeds], *places[rarest][-1:]}
        seeds: set[int] = set()
        sure: set[int] = set()  # stays a seed, since the rows above it may be new ones that only look common
        for row in reversed(rows):
            if row in self.settled:
                sure = seeds = likely[row]
                continue
            found = {line for line in likely[row] if self.gain(row, line) > 0}
            near = {line for seed in seeds | sure for line in self._just_above(row, seed)}
            likely[row] |= near
            sure = found if len(found) == 1 and row not in self.job.new_definitions else sure
            seeds = set(sorted(found if len(found) == 1 else found | near or seeds)[: self._most_seeds])

    def _just_above(self, row: int, line: int) -> list[int]:
        source, places = self._source, self._snippet.places[row]
        index = bisect_left(places, line)
        others = [source.next_filled(line, -1), source.previous_code(line), source.parents[line]]
        return [*places[max(index - 1, 0) : index], *self._versions_among(row, others)]


def _settled(job: Job) -> dict[int, int]:
    """By row, its only place: it lies in a run that is the file's, between two rows that both texts have once."""
    source, snippet, found = job.source, job.snippet, dict[int, int]()
    for rows in job.hunk_rows:
        run: list[tuple[int, int]] = []  # since the last unique row
        for row in rows:
            line = source.next_filled(run[-1][1], 1) if run else len(source)
            is_plain = row not in job.in_lookalike and snippet.sign(row) is not Sign.ADD
            if is_plain and line < len(source) and job.is_quote(row, line):
                run.append((row, line))
            else:
                run = []
            if is_plain and job.is_unique(row):
                found.update(run[1:])
                run = [(row, snippet.places[row][0])]
    return found
