"""What differs between languages, as a table."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal


@dataclass(eq=False, repr=False)
class Language:
    """Hashed by identity, since it is in the key of every cached line."""

    name: str
    files: str  # suffixes and whole file names, separated by spaces
    grammar: str | None = None  # "module:function" of a tree-sitter wheel
    comments: tuple[str, ...] = ("//", "/*")
    # code: spaces between tokens mean nothing. words: only runs of spaces are alike.
    spacing: Literal["code", "words"] = "code"
    # same: '' and "" mean the same. plain: only without escapes or interpolation. char: '' holds a character.
    quotes: Literal["same", "plain", "char"] = "char"
    optional_semicolon: bool = False
    offside: bool = False  # indentation has meaning
    keyed: bool = False  # blocks are mappings, not sequences of statements
    markup: bool = False
    overloads: bool = False  # several functions may share a name
    heredocs: bool = False
    section: str | None = None  # pattern of a header that rules the unindented lines below it
    definition: str | None = None  # pattern that replaces the general ones; group 1 is the name


_HASH = ("#",)
_TAGS = ("<!--", "//", "/*")
_JSX = ("//", "/*", "{/*")
_SELECTOR = r"([^{};]+?)\s*\{"
_TABLE = r"(\[\[?[^\],=]+\]\]?)\s*(?:[#;].*)?$"
_NONE = r"(?!)"

LANGUAGES = (
    Language("python", ".py .pyi .pyw", "python:language", _HASH, quotes="same", optional_semicolon=True, offside=True,
             definition=r"(?:async\s+def|def|class)\s+(\w+)"),
    Language("javascript", ".js .jsx .mjs .cjs", "javascript:language", _JSX, quotes="same", optional_semicolon=True),
    Language("typescript", ".ts .mts .cts", "typescript:language_typescript", quotes="same", optional_semicolon=True),
    Language("tsx", ".tsx", "typescript:language_tsx", _JSX, quotes="same", optional_semicolon=True),
    Language("go", ".go", "go:language", optional_semicolon=True),
    Language("rust", ".rs", "rust:language"),
    Language("java", ".java", "java:language", overloads=True),
    Language("c", ".c", "c:language"),
    Language("cpp", ".h .cc .cpp .cxx .hh .hpp .hxx .cu .ino", "cpp:language", overloads=True),
    Language("csharp", ".cs", "c_sharp:language", overloads=True),
    Language("ruby", ".rb .rake .gemspec .podspec Gemfile Rakefile", "ruby:language", _HASH, quotes="plain",
             optional_semicolon=True, heredocs=True),
    Language("php", ".php", "php:language_php", ("//", "/*", "# "), quotes="plain", heredocs=True),
    Language("swift", ".swift", "swift:language", optional_semicolon=True, overloads=True),
    Language("kotlin", ".kt .kts", "kotlin:language", optional_semicolon=True, overloads=True),
    Language("scala", ".scala .sc .sbt", "scala:language", optional_semicolon=True, overloads=True),
    Language("lua", ".lua", "lua:language", ("--",), quotes="same", optional_semicolon=True),
    Language("bash", ".sh .bash .bashrc", "bash:language", _HASH, "words", "plain", heredocs=True),
    Language("json", ".json .jsonc", "json:language", keyed=True, definition=_NONE),
    Language("yaml", ".yml .yaml", "yaml:language", _HASH, "words", "plain", offside=True, keyed=True,
             definition=_NONE),
    Language("toml", ".toml", "toml:language", _HASH, quotes="plain", keyed=True, section=_TABLE, definition=_TABLE),
    Language("css", ".css", "css:language", ("/*",), "words", "same", keyed=True, definition=_SELECTOR),
    Language("html", ".html .htm", "html:language", _TAGS, "words", "same", markup=True),
    Language("markdown", ".md .markdown .mdx", "markdown:language", ("<!--",), "words", offside=True, markup=True,
             section=r"(#{1,6}) \S", definition=r"(#{1,6} .+)"),
    # No grammar: these are outlined by indentation and checked by their brackets.
    Language("scss", ".scss .less", None, ("//", "/*"), "words", "same", keyed=True, definition=_SELECTOR),
    Language("component", ".vue .svelte .astro", None, _TAGS, quotes="same", optional_semicolon=True),
    Language("xml", ".xml .svg .csproj .plist .xaml", None, ("<!--",), "words", "same", markup=True, definition=_NONE),
    Language("sql", ".sql", None, ("--", "/*"), section=r"(?i)(create|alter|drop|insert|grant|comment) ",
             definition=r"(?i)create\s+(?:\w+\s+)*?(?:table|view|index|function|trigger|type|procedure)\s+"
                        r"(?:if not exists\s+)?([\w.\"]+)"),
    Language("make", ".mk Makefile makefile GNUmakefile", None, _HASH, "words", offside=True,
             definition=r"([^\s:=#.][^:=#\s]*):(?!=)"),
    Language("dockerfile", ".dockerfile Dockerfile Containerfile", None, _HASH, "words", section=r"(FROM) ",
             definition=_NONE, heredocs=True),
    Language("hcl", ".tf .hcl .tfvars", None, ("#", "//", "/*"), keyed=True, heredocs=True,
             definition=r'(\w+(?: +"[^"]+")+) *\{'),
    Language("ini", ".ini .cfg .conf .properties .env", None, ("#", ";"), "words", keyed=True, section=_TABLE,
             definition=_TABLE),
    Language("c-like", ".m .mm .dart .groovy .gradle .proto .zig .sol .glsl"),
    Language("script", ".pl .pm .tcl .r .ex .exs .ps1 .zsh .cmake .jl CMakeLists.txt", None, _HASH, "words",
             heredocs=True),
    Language("basic", ".vb .bas", None, ("'",)),
)  # fmt: skip
PLAIN_TEXT = Language("text", "", None, (), "words", offside=True, markup=True)

_BY_FILE = {name: language for language in LANGUAGES for name in language.files.split()}


def language_of(path: str) -> Language:
    file = PurePath(path)
    return _BY_FILE.get(file.name) or _BY_FILE.get(file.suffix.lower()) or _BY_FILE.get(file.stem, PLAIN_TEXT)
