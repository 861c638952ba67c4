"""Holds an answer to known lines, in llama.cpp's GBNF."""

from collections.abc import Iterable

from applier.text import valid_unicode


def grammar(lines: Iterable[str], opening: str, closing: str) -> str:
    """Any of these lines and blank ones, at any depth and in any order."""
    choices = " | ".join(_literal(line) for line in sorted(lines))
    return f'root ::= {_literal(opening)} line* {_literal(closing)}\nline ::= [ \\t]* ({choices})? "\\n"\n'


def _literal(text: str) -> str:
    """All but plain ASCII goes by number: the server ignores a grammar that it cannot parse."""
    escaped = (
        char if " " <= char <= "~" and char not in '"\\' else f"\\U{ord(char):08X}" for char in valid_unicode(text)
    )
    return f'"{"".join(escaped)}"'
