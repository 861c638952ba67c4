"""What one line says by itself. A snippet is no parsable whole, so file and snippet are compared this way."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

from applier.patterns import lazy
from applier.syntax.languages import Language

WORD = lazy(r"\w+")
_TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\u00a0": " ", "–": "-", "—": "-", "…": "..."})
_DOUBLE = r'"[^"\\]*(?:\\.[^"\\]*)*"|`[^`\\]*(?:\\.[^`\\]*)*`'
_SINGLE = r"(?:(?<!\w)|(?<=\b[rbfu])|(?<=\b[rbf]{2}))'[^'\\]*(?:\\.[^'\\]*)*'"
_CHARACTER = r"'(?:[^'\\]|\\[^']*|\\')'"
_REGEX_LITERAL = r"(?<=[(=,:] |.[(=,:!])/(?![/*> ])(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/"
_IDLE_SPACE = lazy(r" (?:(?!\w)|(?<!\w ))")
_SPACES = lazy(r"\s+")
_STYLE_SPACE = lazy(r" (?=[{};,])|(?<=[{};,:]) ")
_FLOW_SPACE = lazy(r"(?<=[\[{,]) +| +(?=[\]},])")
_INTERPOLATION = lazy(r"[$\\`!]|#\{")


class Lexed(NamedTuple):
    key: str  # equal for lines that mean the same
    code: str  # the line without its margin and trailing comment
    bare: str  # the same, with the insides of strings blanked out
    comment: str
    balance: int  # brackets opened less brackets closed


@cache
def _strings_and_comments(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A pattern for the characters that may start one, which is quick to search for, and one for the whole."""
    strings = f"{_DOUBLE}|{_CHARACTER if language.quotes == 'char' else _SINGLE}"
    if language.regex_literals:
        strings += f"|{_REGEX_LITERAL}"
    starts = "|".join(re.escape(start) for start in language.comments if start not in ("/*", "{/*", "<!--"))
    comments = [rf"(?:{starts}).*"] if starts and not language.markup else []
    comments += [r"/\*(?:(?!\*/).)*\*/$"] if "/*" in language.comments else []
    comments += [r"<!--(?:(?!-->).)*-->$"] if "<!--" in language.comments else []
    first = "[\"'`/" + re.escape("".join(start.lstrip("{")[0] for start in language.comments)) + "]"
    whole = rf"(?={first})(?:(?P<string>{strings})|(?<![^\s;,{{])(?P<comment>{'|'.join(comments) or '(?!)'}))"
    return re.compile(first), re.compile(whole)


def _unquoted(string: str, language: Language) -> str:
    alike = language.quotes == "same" or (language.quotes == "plain" and not _INTERPOLATION.search(string))
    if alike and string[0] in "'\"":
        return '"' + string[1:-1].replace("\\'", "'").replace('\\"', '"') + '"'
    return string


def _squeezed(code: str, language: Language) -> str:
    if language.spacing == "code":
        words = code.split()
        return _IDLE_SPACE.sub("", " ".join(words)) if len(words) > 1 else "".join(words)
    code = code if "  " not in code and code.isprintable() else _SPACES.sub(" ", code)
    return _STYLE_SPACE.sub("", code) if language.spacing == "style" else code


@lru_cache(maxsize=1 << 16)
def _lex(line: str, language: Language) -> Lexed:
    first, whole = _strings_and_comments(language)
    start = first.search(line)
    key, bare, comment, position, end = [], [], "", 0, len(line)
    for found in whole.finditer(line, start.start()) if start else ():
        if found["comment"]:
            comment, end = found[0], len(line[: found.start()].rstrip())
            break
        between, string = line[position : found.start()], found[0]
        key += [_squeezed(between, language), _unquoted(string, language)]
        bare += [between, string[0] + "_" * (len(string) - 2) + string[-1]]
        position = found.end()
    skeleton = line[position:end]
    text = _squeezed(skeleton, language) if end else " ".join(line.split())
    if key:
        skeleton, text = "".join(bare) + skeleton, "".join(key) + text
    if not text.isascii():
        # Curly quotes stand for straight ones around a string, but are only characters inside one.
        plain = line.translate(_TYPOGRAPHY).strip()
        text = text.translate(_TYPOGRAPHY) if key or plain == line else _lex(plain, language).key
        text = unicodedata.normalize("NFC", text)  # a writer cannot see whether an accent is a character of its own
    if language.dash_lists and re.match(r"(?:- |[\w-]+: )[\[{]", skeleton):
        text = "".join(
            _FLOW_SPACE.sub("", part) if index % 2 == 0 else part for index, part in enumerate(key)
        ) + _FLOW_SPACE.sub("", line[position:end])
    text = text.rstrip(",;" if language.optional_semicolon else ",") or text
    count = skeleton.count
    balance = count("(") + count("[") + count("{") - count(")") - count("]") - count("}")
    return tuple.__new__(Lexed, (text, line[:end], skeleton, comment, balance))  # its own constructor is slow


def forget_lines() -> None:
    """The cache counts lines, not bytes, so a process that lives long empties it between files."""
    _lex.cache_clear()


def lex(line: str, language: Language) -> Lexed:
    return _lex(line.strip(), language)


def lex_all(lines: list[str], language: Language) -> list[Lexed]:
    return list(map(_lex, map(str.strip, lines), repeat(language)))
