"""What one line says by itself. A snippet is no parsable whole, so file and snippet are compared this way."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from applier.syntax.languages import Language

WORD = re.compile(r"\w+")
_TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\u00a0": " ", "–": "-", "—": "-", "…": "..."})
_DOUBLE = r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`'
_SINGLE = r"(?:(?<!\w)|(?<=\b[rbfu])|(?<=\b[rbf]{2}))'(?:[^'\\]|\\.)*'"
_CHARACTER = r"'(?:[^'\\]|\\[^']*|\\')'"
_REGEX_LITERAL = r"(?<=[(=,:] |.[(=,:!])/(?![/*> ])(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/"
_IDLE_SPACE = re.compile(r" (?!\w)|(?<!\w) ")
_STYLE_SPACE = re.compile(r" (?=[{};,])|(?<=[{};,:]) ")
_FLOW_SPACE = re.compile(r"(?<=[\[{,]) +| +(?=[\]},])")
_INTERPOLATION = re.compile(r"[$\\`!]|#\{")


class Lexed(NamedTuple):
    key: str  # equal for lines that mean the same
    code: str  # the line without its margin and trailing comment
    bare: str  # the same, with the insides of strings blanked out
    comment: str
    balance: int  # brackets opened less brackets closed


@cache
def _strings_and_comments(language: Language) -> re.Pattern[str]:
    strings = f"{_DOUBLE}|{_CHARACTER if language.quotes == 'char' else _SINGLE}"
    if language.name in ("javascript", "typescript", "tsx", "component"):
        strings += f"|{_REGEX_LITERAL}"
    starts = "|".join(re.escape(start) for start in language.comments if start not in ("/*", "{/*", "<!--"))
    comments = [rf"(?:{starts}).*"] if starts and not language.markup else []
    comments += [r"/\*(?:(?!\*/).)*\*/$"] if "/*" in language.comments else []
    comments += [r"<!--(?:(?!-->).)*-->$"] if "<!--" in language.comments else []
    return re.compile(rf"(?P<string>{strings})|(?<![^\s;,{{])(?P<comment>{'|'.join(comments) or '(?!)'})")


def _unquoted(string: str, language: Language) -> str:
    alike = language.quotes == "same" or (language.quotes == "plain" and not _INTERPOLATION.search(string))
    if alike and string[0] in "'\"":
        return '"' + string[1:-1].replace("\\'", "'").replace('\\"', '"') + '"'
    return string


def _squeezed(code: str, language: Language) -> str:
    code = re.sub(r"\s+", " ", code)
    if language.spacing == "code":
        return _IDLE_SPACE.sub("", code)
    return _STYLE_SPACE.sub("", code) if language.name in ("css", "scss") else code


@lru_cache(maxsize=1 << 16)
def _lex(line: str, language: Language) -> Lexed:
    key, bare, comment, position, end = [], [], "", 0, len(line)
    for found in _strings_and_comments(language).finditer(line):
        if found["comment"]:
            comment, end = found[0], len(line[: found.start()].rstrip())
            break
        between, string = line[position : found.start()], found[0]
        key += [_squeezed(between, language), _unquoted(string, language)]
        bare += [between, string[0] + "_" * (len(string) - 2) + string[-1]]
        position = found.end()
    skeleton = "".join(bare) + line[position:end]
    text = "".join(key) + _squeezed(line[position:end], language) if end else " ".join(line.split())
    if not text.isascii():
        # Curly quotes stand for straight ones around a string, but are only characters inside one.
        plain = line.translate(_TYPOGRAPHY).strip()
        text = text.translate(_TYPOGRAPHY) if key or plain == line else _lex(plain, language).key
    if language.name == "yaml" and re.match(r"(?:- |[\w-]+: )[\[{]", skeleton):
        text = "".join(
            _FLOW_SPACE.sub("", part) if index % 2 == 0 else part for index, part in enumerate(key)
        ) + _FLOW_SPACE.sub("", line[position:end])
    text = text.rstrip(",;" if language.optional_semicolon else ",") or text
    balance = sum(map(skeleton.count, "([{")) - sum(map(skeleton.count, ")]}"))
    return Lexed(text, line[:end], skeleton, comment, balance)


def lex(line: str, language: Language) -> Lexed:
    return _lex(line.strip(), language)
