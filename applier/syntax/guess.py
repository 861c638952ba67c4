"""The language of a text that comes with no file name."""

import re
from collections import Counter
from functools import cache

from applier.patterns import lazy
from applier.syntax import parse
from applier.syntax.languages import language_of
from applier.text import BOM, bare_lines, source_lines

_SAMPLE = 400  # lines
_BLOCK_COMMENT = lazy(r"(?ms)^[ \t]*/\*.*?(?:\*/|\Z)")
_JSX = r".*(?:\bclassName=|\w=\{|</[A-Z]\w*>|<[A-Z]\w* .*/>)"
_PARSED = 4  # of the likeliest languages
_CLEAR = 3  # times the lines of the next language, which spares the parse
_SCRIPT = (
    r"(?:export (?:default |async )*)?(?:function\b[ *]*\w*\s*[(<]|(?:const|let|var) [\w{\[].*=)|import .* from ['\"]"
    r"|.*(?:require\(['\"]|console\.log|module\.exports| === |\bthis\.\w+ = )|\} from ['\"]|export [{*]"
    r"|(?![(|] ?[A-Z]|[A-Z]\w*(?:::|\()).*\) => "  # not an arm of Rust's `match`: a wrong grammar is slow to say no
)
_TYPES = (
    r"(?:export )?(?:interface \w+.*\{|type \w+.* =)|import type |.*[\w)?]: (?:string|number|boolean|void|Promise)\b"
)
_C = r"#\s*(?:include|define|ifn?def|pragma)\b|typedef |(?:static )?(?:void|int|char|struct \w+) \**\w+\(|.*\w->\w.*;$"
_INI = r"\[[\w.: -]+\]$|[\w.-]+ ?= ?(?!.*;$)[^()]*$"
# By suffix: lines that tell of the language. Where two score alike, the earlier one wins.
_SIGNS: dict[str, str | tuple[str, ...]] = {
    ".py": r"(?:async )?def \w+\(.*(?::|[(,])$|class \w+(?:\(.*\))?:|from [\w.]+ import |import [\w.]+(?: as \w+)?$"
           r"|(?:if|elif|for|while|with|except|try|else)\b.*:$|self\.\w+.*[^;]$|[A-Z_]+ = .*[^;]$|\"\"\"",
    ".js": (_SCRIPT, _JSX),
    ".ts": (_SCRIPT, _TYPES),
    ".tsx": (_SCRIPT, _TYPES, _JSX),
    ".go": r"package \w+$|func (?:\(.*\) )?\w+[(\[](?!.*->)(?!\w*(?: \w+)?: )|.* := |type \w+ (?:struct|interface) \{",
    ".rs": r"(?:pub(?:\(\w+\))? )?(?:async )?fn \w+|use \w+::|impl\b|#\[\w|let mut |pub (?:struct|enum|mod|trait) "
           r"|//! |let .*(?:::|\?;$)|\w+!\(|(?:Some|Ok|Err)\(|.*\.(?:unwrap|to_string|is_ok)\(\)",
    ".java": r"package [\w.]+;|import [\w.* ]+;|@Override|(?:public|private|protected) [\w<>\[\], ]+ [a-z]\w*\s*[(;=]"
             r"|public (?:final |abstract )?(?:class|interface|enum) ",
    ".cs": r"using [\w.]+;|namespace \w+(?:\.\w+)+|.*\{ get;|(?:public|private|internal) [\w<>\[\]?, ]+ [A-Z]\w*\s*\("
           r"|private readonly .* _\w+;",
    ".c": _C,
    ".cpp": (_C, r"namespace \w+|template ?<|.*\bstd::|(?:public|private|protected):$|.*\w::\w+\(.*[{;]$"),
    ".kt": r"(?:\w+ )*fun [\w<]|(?:\w+ )*val \w+|(?:package|import) \w+(?:\.\w+)+$|companion object|data class ",
    ".swift": r"import (?:Foundation|UIKit|SwiftUI)$|(?:[@\w]+ )*func \w+[(<](?:.*(?:: |->)|\) \{)|guard |extension \w"
              r"|(?:\w+ )*(?:let|var) \w+: [A-Z\[].*[^;]$|(?:struct|class|enum) \w+: ",
    ".scala": r"(?:case )?object \w+|case class |(?:\w+ )*def \w+.*=(?: |$)|(?:sealed )?trait |val \w+|case .* =>",
    ".rb": r"def [\w.?!]+(?:\(.*\))?$|end$|require(?:_relative)? ['\"]|module [A-Z]|class \w+ < |.* do(?: \|.*\|)?$",
    ".lua": r"local (?:function )?\w+.*[=(]|function [\w.:]+\(.*\)$|end\)?$|(?:else)?if .* then$|-- \w",
    ".php": r"<\?php|.*\$this->|(?:\w+ )*function \w+\(.*\$|\$\w+ = .*;$|(?:use|namespace) \w+\\",
    ".sh": r"#!.*\b(?:ba|z)?sh\b|fi$|done$|esac$|echo |set -\w|(?:export |local )?\w+=[\"$]|if \[|\w+\(\) \{$",
    ".json": r"\"[^\"]+\": ?(?:[\"{\[\d]|true|false|null)",
    ".toml": r"\[\[?[\w.\"-]+\]\]?$|[\w-]+ = (?:[\"\[{\d]|true$|false$)(?!.*;$)",
    ".ini": _INI,
    ".yml": r"(?:- )?[\w.-]+:(?: (?!.*[;,{(]$).+)?$",
    ".css": r"[\w-]+: [^;=]+;$|[.#@:][\w-][^=]*\{$",
    ".scss": r"[\w-]+: [^;=]+;$|[.#@:&][\w:.-][^=]*\{$|\$[\w-]+: |@(?:include|mixin|use) ",
    ".vue": r"<template>$|<script (?:setup|lang)|<style (?:scoped|lang)|.* (?:v-(?:if|for|model)|@click|on:click)=",
    ".html": r"(?i:<!doctype html)|</?(?:html|head|body|div|p|a|ul|li|meta|link|span|h\d|section|form|script)\b",
    ".xml": r"<\?xml|<([\w:]+)>.*</\1>$|.*\bxmlns\b",
    ".md": r"#{2,6} \w|```|(?:[-*]|\d+\.) (?!\S+:(?: |$))\S+ \S|.*\[[^\]]+\]\((?:http|[.#\w/-]+\))|\|.*\|$",
    ".sql": r"(?i:create (?:\w+ )*(?:table|index|view|function) |alter table |insert into "
            r"|.* (?:not null|primary key)\b)",
    ".dockerfile": r"(?:FROM|RUN|COPY|WORKDIR|CMD|EXPOSE|ENTRYPOINT|ENV) ",
    ".mk": r"\.PHONY:|[A-Z_]+ *[:?+]= |.*\$\([A-Z_]+\)|.*\$[@<^]",
    ".tf": r"(?:resource|variable|output|provider|module|data) \"[\w-]+\".*\{$|.* = (?:var|local)\.\w",
}  # fmt: skip
# One such line settles it: these hold other languages.
_CONTAINERS = {".vue": r"<template>$|<script (?:setup|lang)", ".html": r"(?i)<!doctype html|<html", ".php": r"<\?php"}


@cache
def _compiled(sign: str) -> re.Pattern[str]:
    return re.compile(sign)


def _scores(sample: list[str]) -> dict[str, int]:
    """Each distinct line meets each sign once, though languages share signs."""
    counts = Counter(sample)
    telling = cache(lambda sign: set(filter(_compiled(sign).match, counts)))
    scores = {}
    for suffix, signs in _SIGNS.items():
        lines = telling(signs) if isinstance(signs, str) else set().union(*map(telling, signs))
        scores[suffix] = sum(counts[line] for line in lines)
    typed = bool(telling(_TYPES))  # such a line often tells of JavaScript too
    return scores | {suffix: scores[suffix] + typed for suffix in (".ts", ".tsx")}


def guess_suffix(text: str, edit: str = "") -> str:
    """Telling lines, an edit's too, name a few languages, and a grammar that accepts the text picks among them."""
    lines = bare_lines(text.lstrip(BOM))
    code = _BLOCK_COMMENT.sub("", "\n".join(lines[:_SAMPLE])).split("\n")  # its lines look like Markdown's lists
    sample = [line.strip()[:200] for line in code if line.strip()]
    for suffix, pattern in _CONTAINERS.items():
        if sample and re.match(pattern, sample[0]):
            return suffix
    sample += [line.strip()[:200] for line in source_lines(edit)[:_SAMPLE] if not line.startswith("```")]
    scores = _scores(sample)
    scores[".ini"] = sum(1 for line in code if _compiled(_INI).match(line[:200]))  # only with no margin
    if any(line.startswith("```") for line in code) and re.match(r"#+ |---$|<|\[", sample[0]):
        scores[".md"] += max(scores.values()) // 2  # its examples speak for other languages
    likely = sorted((suffix for suffix in scores if scores[suffix]), key=lambda suffix: -scores[suffix])[:_PARSED]
    if likely and all(scores[likely[0]] >= _CLEAR * scores[suffix] for suffix in likely[1:]):
        return likely[0]
    verdicts = {}
    for suffix in likely:
        verdicts[suffix] = _accepts(lines, suffix)
        if verdicts[suffix]:
            break
    # A grammar's word counts for much, but most valid C headers have errors, and YAML takes almost anything.
    weights = {True: 1.0, None: 0.6, False: 0.2}
    return max(verdicts, key=lambda suffix: scores[suffix] * weights[verdicts[suffix]], default=".txt")


def _accepts(lines: list[str], suffix: str) -> bool | None:
    """None where no grammar can say."""
    language = language_of(f"file{suffix}")
    if language.strict_parser and not language.strict_commas:  # JSON may have comments
        return parse.strict_error_row(lines, language) is None
    tree = None if language.markup or not language.judges_syntax else parse.parse(lines, language)
    return None if tree is None else not tree.has_error
