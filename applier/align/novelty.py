"""Finds the snippet's blocks that look new. New code is often a copy of old code, so its lines are no context."""

import re

from applier.align import costs
from applier.align.hints import Hints
from applier.align.likeness import has_one_original, originals, same_imports
from applier.patterns import lazy
from applier.snippet.lines import Role, Sign
from applier.snippet.read import Snippet
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import WORD

_CONTROL = lazy(r"(?:if|for|while|guard|unless|try)\b")
_TELLING_WORDS = 4  # a body of fewer, such as `pass`, fits anything
_OLD_ITEMS = lazy(r"(?i)\b(?:existing|other|previous) (?:\w+ )?\w+s\b")
_NAMING = lazy(r"\W*(?:name|id|key|title|label|path|uses|run)\b")
_OPENING_ROWS = 4  # a block's name, if it has one, is among these


class Novelty:
    def __init__(self, source: Source, snippet: Snippet, hints: Hints) -> None:
        self._source, self._snippet, self._hints = source, snippet, hints
        self.originals = originals(snippet, source, hints)
        self._shown = {snippet.keys[row] for row in snippet.definitions}
        whole = [row for row in range(len(snippet)) if snippet.is_code(row) and snippet.sign(row) is Sign.NONE]
        whole = [row for row in whole if snippet.is_whole(row)]
        self.definitions = [row for row in whole if row in snippet.definitions and self._is_new_definition(row)]
        priors = {row: prior for row in whole if (prior := self._lookalike_prior(row)) is not None}
        for row in self.definitions:
            priors[row] = costs.NEW_BLOCK if snippet.definitions[row].name in source.defined else costs.NEW_NAME
        outermost = (row for row in priors if not any(up in priors for up in snippet.ancestors(row)))
        self.blocks = {snippet.extent(row): priors[row] for row in outermost}  # what it costs to read each as old
        self.rows = {row for block in self.blocks for row in block}

    def _is_new_definition(self, header: int) -> bool:
        source, snippet = self._source, self._snippet
        definition = snippet.definitions[header]
        if source.language.name == "markdown":
            return False  # a section has no end that a snippet could show
        if namesakes := source.defined.get(definition.name):
            home = self._container(header)
            elsewhere = home != NO_LINE and not any(home in source.ancestors(line) for line in namesakes)
            return elsewhere or self._is_new_overload(header, namesakes)
        if snippet.places[header] or source.headed(definition.name) or self.originals[header]:
            return False
        return not (self._hints.renames(definition.short_name) or self._body_fits_one(header))

    def _is_new_overload(self, header: int, namesakes: list[int]) -> bool:
        source, snippet = self._source, self._snippet
        if not snippet.places[header] and self._shown.issuperset(source.keys[line] for line in namesakes):
            return True
        call, body = f"{snippet.definitions[header].short_name}(", range(header + 1, snippet.ends[header] + 1)
        was_recursive = any(
            call in key
            for line in namesakes
            for key in source.keys[line + 1 : source.ends[line] + 1]
            if len(namesakes) == 1
        )
        delegates = any(re.search(rf"(?<![\w.]){re.escape(call)}", snippet.keys[row]) for row in body)
        if delegates and not was_recursive and not snippet.places[header] and source.language.overloads:
            return True
        overloaded = len(namesakes) > len({source.parents[line] for line in namesakes})
        words = set(WORD.findall(snippet.keys[header]))
        olds = (set(WORD.findall(source.keys[line])) for line in namesakes)
        grew_or_shrank = any(old <= words or words <= old for old in olds)
        return overloaded and snippet.lexed[header].code.endswith(("{", ")")) and not grew_or_shrank

    def _container(self, header: int) -> int:
        """The class in the file that the rows around a definition put it in."""
        source, snippet = self._source, self._snippet
        own, hunk, parent = snippet.extent(header), snippet.hunk_at(header), snippet.parents[header]
        around = [*range(own.start - 1, hunk.start - 1, -1), *range(own.stop, hunk.stop)]
        if parent != NO_LINE and all(snippet.places[row] for row in snippet.filled(snippet.hunk_at(parent))):
            around.append(parent)  # quoted only to show the way
        for row in around:
            if len(snippet.places[row]) != 1:
                continue
            between = snippet.filled(range(min(row, header), max(row, header) + 1))
            depths = (snippet.indents[other] for other in between if not snippet.quoted[other])
            if row == parent or all(depth >= snippet.indents[header] for depth in depths):
                place = snippet.places[row][0]
                depth = snippet.indents[header] + source.indents[place] - snippet.indents[row]
                home = next((line for line in source.lineage(place) if source.indents[line] < depth), NO_LINE)
                return home if home in source.definitions and not source.is_function(home) else NO_LINE
        return NO_LINE

    def _body_fits_one(self, header: int) -> bool:
        source, snippet = self._source, self._snippet
        rows = range(header + 1, snippet.ends[header] + 1)
        strong = next((row for row in snippet.filled(rows) if not snippet.is_weak(row)), None)
        body = [snippet.keys[row] for row in rows if snippet.is_code(row)]
        if strong is None or not all(key in source.places for key in body):
            return False
        is_literal = len(snippet.places[strong]) == 1 and '"' in snippet.keys[strong]
        if len(WORD.findall(" ".join(body))) < _TELLING_WORDS and not is_literal:
            return False

        def starts_so(owner: int) -> bool:
            lines = filter(source.is_code, range(owner + 1, source.ends[owner] + 1))
            return [source.keys[line] for line in lines][: len(body)] == body

        owners = {up for line in snippet.places[strong][:24] for up in source.ancestors(line)}
        fits = [source.definitions[up] for up in owners if up in source.definitions and starts_so(up)]
        # The same method for another type is one more, not the old one renamed.
        shown = {definition.short_name for definition in snippet.definitions.values()}
        return len(fits) == 1 and fits[0].short_name not in shown

    def _lookalike_prior(self, header: int) -> float | None:
        """For a block with something new in it before anything ties it to one block of the file."""
        source, snippet, places = self._source, self._snippet, self._snippet.places
        rows = snippet.filled(range(header, snippet.ends[header] + 1))
        # A definition is known by its name, unless its block has several with this very header.
        homes = [source.parents[line] for line in places[header]]
        named = header in snippet.definitions and len(set(homes)) == len(homes)
        if source.language.name == "markdown" and not homes:  # a new heading, over lines that other sections share
            named = named and any(len(places[row]) == 1 and not snippet.quoted[row] for row in rows)
        if same_imports(snippet, header, source) or any(self._only_grew(rows, line) for line in places[header][:24]):
            return None
        if len(rows) < 3 or named or all(places[row] for row in rows):
            return None
        if self._follows_all_the_old_items(header, rows):
            return costs.NEW_NAME
        name = snippet.head(header)
        if self.originals.get(header):
            return None
        if name and not places[header] and (source.language.keyed or snippet.opens(header)):
            is_new = not source.headed(name) and not self._hints.renames(name)
            return costs.NEW_BLOCK if is_new and not all(places[row] for row in rows[1:]) else None
        if name and places[header] and header not in snippet.definitions:
            return None
        known = next(index for index, row in enumerate(rows) if not places[row])
        if self._hints.only_adds and not any(len(places[row]) == 1 for row in rows) and known >= _OPENING_ROWS:
            return costs.NEW_GUARD
        if known >= _OPENING_ROWS or any(len(places[row]) == 1 for row in rows[:known]):
            return None
        if has_one_original(snippet, rows[known], source, self._hints):
            return None
        return costs.NEW_GUARD if known > 1 or _CONTROL.match(snippet.keys[header]) else costs.NEW_BLOCK

    def _only_grew(self, rows: list[int], line: int) -> bool:
        """Whether the rows hold every line of a block of the file. A copy would have changed some."""
        source = self._source
        old = [source.keys[own] for own in range(line, source.ends[line] + 1) if source.is_code(own)]
        keys = {self._snippet.keys[row] for row in rows}
        return sum(bool(WORD.search(key)) for key in old) > 2 and keys.issuperset(old)

    def _follows_all_the_old_items(self, header: int, rows: list[int]) -> bool:
        """A list item right after a marker such as "existing jobs", with no name that the file knows."""
        snippet = self._snippet
        above = next((row for row in reversed(snippet.rows[: snippet.start(header)]) if not row.is_blank), None)
        if above is None or above.role is not Role.MARKER or not _OLD_ITEMS.search(above.text):
            return False
        named = any(snippet.places[row] and _NAMING.match(snippet.keys[row]) for row in rows[:2])
        return snippet.keys[header].startswith(("- ", "{", "[", "(", "<")) and not named
