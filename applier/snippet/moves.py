"""A definition that moves takes its body along, so a marker for that body becomes the file's lines."""

from typing import TYPE_CHECKING

from applier.snippet.lines import Line, Role
from applier.syntax.source import Source
from applier.text import indent_of, with_indent

if TYPE_CHECKING:
    from applier.snippet.read import Snippet


def with_moved_bodies(snippet: "Snippet", source: Source) -> list[Line]:
    rows = list(snippet.rows)
    for header, definition in reversed(snippet.definitions.items()):
        homes, end = snippet.places[header], snippet.ends[header]
        body = range(header + 1, end if snippet.closes(end) == header else min(header + 2, len(rows)))
        is_elided = len(body) == 1 and snippet.has(Role.MARKER, body) and end in (header, body.stop)
        if is_elided and len(homes) == 1 and snippet.intent.moves(definition.short_name):
            shift = snippet.indents[header] - source.indents[homes[0]]
            texts = source.lines[homes[0] + 1 : source.inside_end(homes[0])]
            shifted = (text and with_indent(text, indent_of(text) + shift, tabs=source.uses_tabs) for text in texts)
            rows[body.start : body.stop] = [Line(text, rows[header].number) for text in shifted]
    return rows
