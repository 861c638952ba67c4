"""What one line begins, where no tree can say: a keyed entry, a decorator, or the end of a block."""

import re

from applier.patterns import lazy
from applier.syntax.languages import Language

_NOT_A_NAME = lazy(
    r"\b(?:if|else|elif|elseif|for|foreach|while|switch|catch|return|new|await|throw|yield|case|do|using|lock|match|"
    r"when|with|guard|try|synchronized(?= ?\()|defer|go|typeof|sizeof|delete(?= )|assert|raise|function|func|"
    r"not|and|or|in|import|var|let|val|echo|puts|unless|until|default(?! [\w<>\[\]]+ \w+\())\b"
)
_ENTRY = lazy(
    r"""(?![<-] ?\w)(?:[\w<>\[\],?*&]+\s+)*?[*&]*("[^"]*"|'[^']*'|[\w$@#.\-\[\]"'>]+)\??\s*(?::(?![:/])|[+?"""
    r"""|]?=(?!=)|:=)"""
)
_LISTED_SELECTOR = lazy(r"[^:]*(?::\S[^:]*)+,$")
_IMPORT = lazy(
    r"(?:import[ {(\"']|from \S+ import |#\s*(?:include|import)\b|(?:pub )?use [\w:{\\]|using [\w. =]+;|"
    r"require(?:_relative)?[ (]|@import |@use |Imports |(?:const|let|var|local) .*= require\()"
)
_CLOSER_STARTS = (")", "]", "}", "/>", ">", "</", "end", "fi", "done", "esac", "End")
_CLOSER = lazy(r"[)\]}]|/?>|</|(?:end|fi|done|esac|End \w+)\b(?!\s*[=:(.\[+\-*,]\s*\S)")
_DECORATOR = lazy(r"@[\w.]+(?:\(.*)?$|@(?:doc|spec|impl) |#\[|\[[A-Z][\w.]*(?:\(.*\))?\]$|template\s*<.*>$")
_MEMBER = lazy(
    r"(?:async )?def \w+\((?:self|cls)\b|.*\bfn \w+.*\(&?(?:mut )?self\b"
    r"|(?:public|private|protected|override) (?!.*\b(?:class|interface|enum|record)\b)"
)
_TERMINAL = lazy(r"(?:return|raise|throw|continue|break)\b(?!.*\b(?:if|unless)\b(?!.*\belse\b))")
_PREAMBLE = lazy(r"""#!|package |<\?php|["']use \w+["']|#pragma once|#ifndef \w+_H|#define \w+_H\w*$""")


def entry_in(code: str, language: Language) -> str | None:
    """The key, field or variable that the line gives a value."""
    if language.spacing == "style" and _LISTED_SELECTOR.match(code):
        return None
    found = _ENTRY.match(code[:200])
    is_statement = not language.keyed and _NOT_A_NAME.match(re.sub(r"^(?:var|let|val) ", "", code))
    return found[1].strip("\"'") if found and not is_statement else None


def is_declared_alike(one: str, other: str, name: str) -> bool:
    """Whether both lines have the same words before the name, as two `const events` do."""
    return one.partition(name)[0] == other.partition(name)[0] and one.partition(name)[0][-2:].strip().isalnum()


def numbering(title: str) -> tuple[int, ...]:
    """(2, 5) for the heading "2.5. Client", and for "Step 2.5: Client"."""
    found = re.match(r"\W*(?:\w+ )?(\d{1,4}(?:[.-]\d{1,4})*)\b", title)
    return tuple(map(int, re.split("[.-]", found[1]))) if found else ()


def continues_statement(code: str) -> bool:
    """Whether the line is a further branch of the block above it."""
    return bool(re.match(r"\}? ?(?:except|finally|catch|rescue|ensure|else|elif|elsif|elseif)\b", code))


def looks_like_import(code: str) -> bool:
    """For text in no known language, or in one with no grammar."""
    return bool(_IMPORT.match(code))


def imported_names(code: str) -> set[str]:
    """The last word of each item; for `import "net/http"` and `#include <stdio.h>`, that of the path."""
    items = re.sub(r"""^from \S+|\bfrom\s*["'].*|=\s*require.*|\.h\b|\b\w+ as\b""", "", code)
    names = re.findall(r"""(\w+)["'>]?\s*(?=[,;)}"]|$)""", items.strip())
    return set(names) - {"import", "self", "type"}


def is_closer(code: str) -> bool:
    return code.startswith(_CLOSER_STARTS) and bool(_CLOSER.match(code))


def is_decorator(code: str) -> bool:
    return bool(_DECORATOR.match(code))


def is_member(code: str) -> bool:
    """Whether a definition can only stand in a class, at whatever depth it is quoted."""
    return bool(_MEMBER.match(code))


def own_members(code: str) -> list[str]:
    return re.findall(r"\b(?:[Ss]elf|this)(?:\.|::|->)(#?\w+)", code)


def is_terminal(code: str) -> bool:
    """Whether nothing after this statement can run."""
    return bool(_TERMINAL.match(code))


def is_preamble(code: str) -> bool:
    """A line that comes before any import."""
    return bool(_PREAMBLE.match(code))
