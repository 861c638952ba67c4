"""What a line begins: a definition, a keyed entry, an import, or the end of a block."""

import re
from typing import NamedTuple

from applier.patterns import lazy
from applier.syntax.languages import Language

_MODIFIERS = (
    r"(?:(?:@\w+(?:\([^)]*\))?|export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|fileprivate|"
    r"open|static|final|abstract|sealed|partial|async|unsafe|extern|inline|override|suspend|data|case|local|const|"
    r"mutating|typedef|readonly|companion|annotation|implicit|lazy|operator|class(?= func)|enum(?= class))\s+)*"
)
_FUNCTION = lazy(
    _MODIFIERS + r"(?:def|defp|function\*?|func|fn|fun|sub|Sub|Function|macro_rules!)\s+"
    r"(?:\(\w* ?\*?(\w+)[^)]*\)\s*|<[^>]*>\s*)?([\w$.:?!]*[\w?!])"
)
_CONTAINER = lazy(
    _MODIFIERS + r"(?:class|struct|enum|interface|trait|type|module|mod|namespace|object|record|protocol|extension|"
    r"union|message|Module|Class)\s+([\w.:]*\w)(?![\w.:]*\s+\**\w+\s*[;=,(\[])(?!.*\bfrom\b)"
)
_IMPL = lazy(r"(?:unsafe )?(impl\b[^{]*?)\s*(?:\{|$)")
_ARROW = lazy(
    _MODIFIERS + r"(?:(?:let|var|val)\s+)?([\w$.]+)\s*(?::[^=]+)?=\s*(?:\w+(?:\.\w+)?\()?(?:async\s*)?"
    r"(?:function\b|(?:\(.*\)|\w+)\s*(?::[^=]+)?=>)"
)
_PROPERTY = lazy(_MODIFIERS + r"var (\w+)(?:: [^=]+|(?:: [^=]+)? = [\w.]*(?:\d|true|false|nil)) \{$")
_TITLED = lazy(r"""([\w.]+)[( ]\s*(?:\w+, )?(['"`])(.+?)\2.*(?:=>\s*\{|function\b.*\{|\bdo\b[ |\w,]*)$""")
_METHOD = lazy(r"((?:[\w@:<>\[\],.?*&]+\s+)*)[*&#]*([\w$:~]+)\s*(?:<[^()]*>)?\(")
_NOT_A_NAME = lazy(
    r"\b(?:if|else|elif|elseif|for|foreach|while|switch|catch|return|new|await|throw|yield|case|do|using|lock|match|"
    r"when|with|guard|try|synchronized(?= ?\()|defer|go|typeof|sizeof|delete(?= )|assert|raise|function|func|"
    r"not|and|or|in|import|var|let|val|echo|puts|unless|until|default(?! [\w<>\[\]]+ \w+\())\b"
)
# After these a keyword of some other language, such as `lock` or `match`, is a method's name.
_DECLARES = lazy(r"(?:public|private|protected|internal|static|void|bool|int)\s")
_IMPORTED_TYPE = lazy(r"type \w+(?: as \w+)?,?$")
_TOP_VARIABLE = lazy(_MODIFIERS + r"(?:(?:let|var|val)\s+)?(\w+)\s*(?::[^=]+)?=(?!=)")
_ENTRY = lazy(
    r"""(?![<-] ?\w)(?:[\w<>\[\],?*&]+\s+)*?[*&]*("[^"]*"|'[^']*'|[\w$@#.\-\[\]"'>]+)\??\s*(?::(?![:/])|[+?"""
    r"""|]?=(?!=)|:=)"""
)
_LISTED_SELECTOR = lazy(r"[^:]*(?::\S[^:]*)+,$")
_IMPORT = lazy(
    r"(?:import[ {(\"']|from \S+ import |#\s*(?:include|import)\b|(?:pub )?use [\w:{\\]|using [\w. =]+;|"
    r"require(?:_relative)?[ (]|@import |@use |Imports |(?:const|let|var|local) .*= require\()"
)
IMPORT_STARTS = ("im", "fr", "#", "pub ", "us", "req", "@", "Im", "const ", "let ", "var ", "local ")
_CLOSER = lazy(r"[)\]}]|/?>|</|(?:end|fi|done|esac|End \w+)\b(?!\s*[=:(.\[+\-*,]\s*\S)")
_DECORATOR = lazy(r"@[\w.]+(?:\(.*)?$|#\[|\[[A-Z][\w.]*(?:\(.*\))?\]$|template\s*<.*>$")
_MEMBER = lazy(
    r"(?:async )?def \w+\((?:self|cls)\b|.*\bfn \w+.*\(&?(?:mut )?self\b"
    r"|(?:public|private|protected|override) (?!.*\b(?:class|interface|enum|record)\b)"
)
_HINT = (
    r"\(|=>|\{$|\b(?:def|func|fn|fun|sub|Sub|Function|macro_rules|class|struct|enum|interface|trait|type|mod|namespace"
    r"|object|record|protocol|extension|union|message|Module|Class|impl|do)"
)
_TERMINAL = lazy(r"(?:return|raise|throw|continue|break)\b(?!.*\b(?:if|unless)\b(?!.*\belse\b))")


class Definition(NamedTuple):
    name: str
    is_function: bool

    @property
    def short_name(self) -> str:
        """The name as a caller or an instruction would write it."""
        return self.name.split(" ", 1)[1] if " " in self.name else re.split(r"[.:]", self.name)[-1]


def definition_hint(language: Language) -> re.Pattern[str]:
    """Found in every line that defines something, variables aside. It is much faster than `definition_in`."""
    return re.compile(
        f"^(?:{language.definition})" if language.name == "python" else "" if language.definition else _HINT
    )


def definition_in(code: str, language: Language, *, has_body: bool, top_level: bool) -> Definition | None:
    """`has_body`: a brace block follows the line's brackets, which tells a method from a call."""
    if language.definition:
        if found := re.match(language.definition, code):
            return Definition(found[1], code.startswith(("def", "async")) or language.name == "make")
    elif _IMPORTED_TYPE.match(code):
        return None
    elif found := _FUNCTION.match(code):
        return Definition(".".join(filter(None, found.groups())), True)
    elif found := _CONTAINER.match(code) or _IMPL.match(code):
        return Definition(found[1], False)
    elif found := _arrow(code) or (_PROPERTY.match(code) if language.name == "swift" else None):
        return Definition(found[1], True)
    elif found := _TITLED.match(code):
        return Definition(
            f"{re.sub(r'[.](?:skip|only|todo)', '', found[1])} {found[3]}",
            found[1] not in ("describe", "context", "RSpec.describe"),
        )
    elif (found := _METHOD.match(code[:300])) and (_DECLARES.match(code) or not _NOT_A_NAME.search(found[0])):
        typed = found[1] and not found[1].rstrip().endswith((":", ",")) and not language.markup
        if has_body or (typed and not code.endswith((";", ",")) and not language.optional_semicolon):
            return Definition(found[2], True)
    if top_level and not language.keyed and not language.markup and (found := _TOP_VARIABLE.match(code)):
        return Definition(found[1], False)
    return None


def _arrow(code: str) -> re.Match[str] | None:
    return _ARROW.match(code) if "=>" in code or "function" in code else None


def entry_in(code: str, language: Language) -> str | None:
    """The key, field or variable that the line gives a value."""
    if language.name in ("css", "scss") and _LISTED_SELECTOR.match(code):
        return None
    found = _ENTRY.match(code[:200])
    is_statement = not language.keyed and _NOT_A_NAME.match(re.sub(r"^(?:var|let|val) ", "", code))
    return found[1].strip("\"'") if found and not is_statement else None


def is_import(code: str) -> bool:
    return bool(_IMPORT.match(code))


def is_closer(code: str) -> bool:
    return code.startswith((")", "]", "}", "/>", ">", "</", "end", "fi", "done", "esac", "End")) and bool(
        _CLOSER.match(code)
    )


def is_decorator(code: str) -> bool:
    return bool(_DECORATOR.match(code))


def is_member(code: str) -> bool:
    """Whether a definition can only stand in a class, at whatever depth it is quoted."""
    return bool(_MEMBER.match(code))


def is_terminal(code: str) -> bool:
    """Whether nothing after this statement can run."""
    return bool(_TERMINAL.match(code))
