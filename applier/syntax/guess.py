"""The language of a text that comes with no file name."""

import re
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
    r"|.*(?:\) => |require\(['\"]|console\.log|module\.exports| === |\bthis\.\w+ = )|\} from ['\"]|export [{*]"
)
_TYPES = (
    r"(?:export )?(?:interface \w+.*\{|type \w+.* =)|import type |.*[\w)?]: (?:string|number|boolean|void|Promise)\b"
)
_C = r"#\s*(?:include|define|ifn?def|pragma)\b|typedef |(?:static )?(?:void|int|char|struct \w+) \**\w+\(|.*\w->\w.*;$"
# By suffix: lines that tell of the language. Where two score alike, the earlier one wins.
_SIGNS = {
    ".py": r"(?:async )?def \w+\(.*(?::|[(,])$|class \w+(?:\(.*\))?:|from [\w.]+ import |import [\w.]+(?: as \w+)?$"
           r"|(?:if|elif|for|while|with|except|try|else)\b.*:$|self\.\w+.*[^;]$|[A-Z_]+ = .*[^;]$|\"\"\"",
    ".js": f"{_SCRIPT}|{_JSX}",
    ".ts": f"{_SCRIPT}|{_TYPES}",
    ".tsx": f"{_SCRIPT}|{_TYPES}|{_JSX}",
    ".go": r"package \w+$|func (?:\(.*\) )?\w+[(\[](?!.*->)(?!\w*(?: \w+)?: )|.* := |type \w+ (?:struct|interface) \{",
    ".rs": r"(?:pub(?:\(\w+\))? )?(?:async )?fn \w+|use \w+::|impl\b|#\[\w|let mut |pub (?:struct|enum|mod|trait) "
           r"|//! |let .*(?:::|\?;$)|\w+!\(|(?:Some|Ok|Err)\(|.*\.(?:unwrap|to_string|is_ok)\(\)",
    ".java": r"package [\w.]+;|import [\w.* ]+;|@Override|(?:public|private|protected) [\w<>\[\], ]+ [a-z]\w*\s*[(;=]"
             r"|public (?:final |abstract )?(?:class|interface|enum) ",
    ".cs": r"using [\w.]+;|namespace \w+(?:\.\w+)+|.*\{ get;|(?:public|private|internal) [\w<>\[\]?, ]+ [A-Z]\w*\s*\("
           r"|private readonly .* _\w+;",
    ".c": _C,
    ".cpp": _C + r"|namespace \w+|template ?<|.*\bstd::|(?:public|private|protected):$|.*\w::\w+\(.*[{;]$",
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
    ".ini": r"\[[\w.: -]+\]$|[\w.-]+ ?= ?(?!.*;$)[^()]*$",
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
def _signs() -> dict[str, re.Pattern[str]]:
    return {suffix: re.compile(pattern) for suffix, pattern in _SIGNS.items()}


def guess_suffix(text: str, edit: str = "") -> str:
    """Telling lines, an edit's too, name a few languages, and a grammar that accepts the text picks among them."""
    lines = bare_lines(text.lstrip(BOM))
    code = _BLOCK_COMMENT.sub("", "\n".join(lines[:_SAMPLE])).split("\n")  # its lines look like Markdown's lists
    sample = [line.strip()[:200] for line in code if line.strip()]
    for suffix, pattern in _CONTAINERS.items():
        if sample and re.match(pattern, sample[0]):
            return suffix
    sample += [line.strip()[:200] for line in source_lines(edit)[:_SAMPLE] if not line.startswith("```")]
    scores = {suffix: sum(1 for line in sample if signs.match(line)) for suffix, signs in _signs().items()}
    scores[".ini"] = sum(1 for line in code if _signs()[".ini"].match(line[:200]))  # only with no margin
    typed = sum(1 for line in sample if re.match(_TYPES, line))  # such a line often tells of JavaScript too
    scores |= {suffix: scores[suffix] + bool(typed) for suffix in (".ts", ".tsx")}
    if any(line.startswith("```") for line in code) and re.match(r"#+ |---$|<|\[", sample[0]):
        scores[".md"] += max(scores.values()) // 2  # its examples speak for other languages
    likely = sorted((suffix for suffix in scores if scores[suffix]), key=lambda suffix: -scores[suffix])[:_PARSED]
    if len(likely) > 1 and scores[likely[0]] >= _CLEAR * scores[likely[1]]:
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
