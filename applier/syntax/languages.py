"""What differs between languages, as a table. A language with a grammar also has a file in `queries/`."""

from pathlib import PurePath
from typing import Literal, NamedTuple


class Language(NamedTuple):
    """Hashed by identity, since it is in the key of every cached line."""

    name: str
    files: str  # suffixes and whole file names, separated by spaces
    grammar: str | None = None  # "module:function" of a tree-sitter wheel
    comments: tuple[str, ...] = ("//", "/*")
    # code: spaces between tokens mean nothing. words: only runs of spaces are alike. style: also none beside `{};,:`.
    spacing: Literal["code", "words", "style"] = "code"
    # same: '' and "" mean the same. plain: only without escapes or interpolation. char: '' holds a character.
    quotes: Literal["same", "plain", "char"] = "char"
    query: str = ""  # its file in queries/, if that has another name
    family: str = ""  # a fence tagged with one member may hold another's code
    tags: str = ""  # other names for it on a fence
    frames: tuple[str, ...] = ("{}",)  # what a fragment may need around it to parse, tried in order
    embeds: tuple[str, ...] = ()  # the languages of <script> and <style>
    judges_syntax: bool = True  # False where valid code has errors by the grammar, so that brackets must decide
    lags: bool = False  # some valid code has errors by the grammar, so they alone do not stop an exact edit
    lax_files: str = ""  # pattern of the names of files in a dialect that allows more
    strict_parser: str = ""  # "module:function" in the standard library, for a grammar that accepts too much
    stray_closers: tuple[str, ...] = ()  # words that the grammar takes for names where they close nothing
    top_level: str = ""  # pattern of the types of the outermost nodes, each with a space, where the grammar allows more
    macros: bool = False  # it has a preprocessor, which the grammar follows only so far
    optional_semicolon: bool = False
    regex_literals: bool = False
    offside: bool = False  # indentation has meaning
    keyed: bool = False  # blocks are mappings, not sequences of statements
    markup: bool = False
    prose: bool = False  # a fence in it may be its own
    shell: bool = False
    overloads: bool = False  # several functions may share a name
    heredocs: bool = False
    docstrings: bool = False
    stubs: bool = False  # `...` is a value and a body
    variadics: bool = False  # `...` may end a list of parameters
    dash_lists: bool = False  # `- ` starts an item, `key: |` a string, and `...` ends a document
    strict_commas: bool = False  # one between any two items, and none after the last
    tabs: bool = False  # indented with tabs unless the file shows otherwise
    flat_statements: bool = False  # a statement runs to its `;`, whatever its indentation
    bare_headers: bool = False  # any line may head a block
    top_level_gap: int = 1  # blank lines around a definition
    stub_files: tuple[str, ...] = ()  # suffixes of the files in which every body is `...`
    signed_text: str = ""  # pattern of content that starts with + or -
    section: str | None = None  # pattern of a header that rules the unindented lines below it
    definition: str | None = None  # where there is no grammar: pattern of a header; group 1 is the name


Language.__hash__ = object.__hash__  # type: ignore[method-assign]

_HASH = ("#",)
_TAGS = ("<!--", "//", "/*")
_JSX = ("//", "/*", "{/*")
_TABLE = r"(\[\[?[^\],=]+\]\]?)\s*(?:[#;].*)?$"
_KEYWORD = (
    r"(?:\w+\s+)*?(?:def|function|func|fn|sub|Sub|Function|class|Class|struct|enum|interface|module|Module|message"
    r"|service|contract)\s+([\w.:-]*\w)"
)
_TYPED = r"(?!(?:if|else|for|while|switch|return|catch|new|await)\b)(?:[\w<>\[\],?*]+\s+)+\**(\w+)\(.*\{$"
_IN_CLASS = ("{}", "class _ {{\n{}\n}}")
_BULLET = r"[-+]\s+\S|[-+][-+=|:]{2}|[-+]\d"

LANGUAGES = (
    Language("python", ".py .pyi .pyw", "python:language", _HASH, quotes="same", strict_parser="ast:parse",
             optional_semicolon=True, offside=True, docstrings=True, stubs=True, stub_files=(".pyi",), top_level_gap=2),
    Language("javascript", ".js .jsx .mjs .cjs", "javascript:language", _JSX, quotes="same", family="web",
             frames=_IN_CLASS, optional_semicolon=True, regex_literals=True),
    Language("typescript", ".ts .mts .cts", "typescript:language_typescript", quotes="same", family="web",
             frames=_IN_CLASS, optional_semicolon=True, regex_literals=True),
    Language("tsx", ".tsx", "typescript:language_tsx", _JSX, quotes="same", query="typescript", family="web",
             frames=_IN_CLASS, optional_semicolon=True, regex_literals=True),
    Language("go", ".go", "go:language", tags="golang", optional_semicolon=True, tabs=True,
             top_level=r"(package_clause )?(import_declaration )*((function|method|type|const|var)_declaration )*"),
    Language("rust", ".rs", "rust:language"),
    Language("java", ".java", "java:language", frames=_IN_CLASS[::-1], overloads=True),
    Language("c", ".c", "c:language", family="c", macros=True, variadics=True, lags=True),
    Language("cpp", ".h .cc .cpp .cxx .hh .hpp .hxx .cu .ino", "cpp:language", family="c", tags="c++",
             frames=("{}", "class _ {{\n{}\n}};"), macros=True, overloads=True, variadics=True, lags=True),
    Language("csharp", ".cs", "c_sharp:language", tags="c#", frames=_IN_CLASS[::-1], overloads=True, lags=True),
    Language("ruby", ".rb .rake .gemspec .podspec Gemfile Rakefile", "ruby:language", _HASH, quotes="plain",
             stray_closers=("end", "else", "ensure"), optional_semicolon=True, heredocs=True, variadics=True),
    Language("php", ".php", "php:language_php", ("//", "/*", "# "), quotes="plain",
             frames=("<?php\n{}", "<?php class _ {{\n{}\n}}"), heredocs=True),
    Language("swift", ".swift", "swift:language", frames=_IN_CLASS, macros=True,
             optional_semicolon=True, overloads=True, lags=True),
    Language("kotlin", ".kt .kts", "kotlin:language", frames=_IN_CLASS, optional_semicolon=True, overloads=True,
             lags=True),
    Language("scala", ".scala .sc .sbt", "scala:language", optional_semicolon=True, overloads=True, lags=True),
    Language("lua", ".lua", "lua:language", ("--",), quotes="same", frames=("{}", "{}\nend"), optional_semicolon=True,
             variadics=True),
    Language("bash", ".sh .bash .bashrc", "bash:language", _HASH, "words", "plain", tags="shell",
             stray_closers=("fi", "done", "esac", "else", "}"), shell=True, heredocs=True, lags=True),
    Language("json", ".json .jsonc .ipynb", "json:language", strict_parser="json:loads", keyed=True,
             strict_commas=True, lax_files=r"[tj]sconfig[\w.]*$|\.jsonc$|\.vscode/|devcontainer"),
    Language("yaml", ".yml .yaml", "yaml:language", _HASH, "words", "plain", offside=True, keyed=True,
             dash_lists=True, signed_text=r"- \S|---"),
    Language("toml", ".toml Cargo.lock poetry.lock uv.lock Pipfile", "toml:language", _HASH, quotes="plain",
             strict_parser="tomllib:loads", keyed=True, section=_TABLE),
    Language("css", ".css", "css:language", ("/*",), "style", "same", family="style", keyed=True, lags=True),
    Language("html", ".html .htm", "html:language", _TAGS, "words", "same", family="web",
             embeds=("typescript", "css"), markup=True, lags=True),
    Language("markdown", ".md .markdown .mdx", "markdown:language", ("<!--",), "words", offside=True, markup=True,
             prose=True, signed_text=_BULLET, section=r"(#{1,6}) \S"),
    Language("scss", ".scss .less", "css:language", ("//", "/*"), "style", "same", query="css", family="style",
             judges_syntax=False, keyed=True),
    Language("vue", ".vue .astro", "html:language", _TAGS, quotes="same", query="html", family="web",
             embeds=("typescript", "css"), judges_syntax=False, optional_semicolon=True, regex_literals=True),
    Language("svelte", ".svelte", "svelte:language", _TAGS, quotes="same", query="html", family="web",
             embeds=("typescript", "css"), judges_syntax=False, optional_semicolon=True, regex_literals=True),
    Language("xml", ".xml .svg .csproj .plist .xaml .xsd .props .targets", "xml:language_xml", ("<!--",), "words",
             "same", family="web", markup=True),
    Language("sql", ".sql", "sql:language", ("--", "/*"), judges_syntax=False, flat_statements=True,
             section=r"(?i)(create|alter|drop|insert|grant|comment) "),
    Language("make", ".mk Makefile makefile GNUmakefile", "make:language", _HASH, "words", judges_syntax=False,
             offside=True, tabs=True, bare_headers=True, signed_text=r"-include "),
    Language("hcl", ".tf .hcl .tfvars", "hcl:language", ("#", "//", "/*"), keyed=True, heredocs=True),
    Language("elixir", ".ex .exs", "elixir:language", _HASH, frames=("{}", "{}\nend"), stray_closers=("end",),
             overloads=True),
    Language("objc", ".m .mm", "objc:language", family="c", tags="objective-c", judges_syntax=False, variadics=True,
             frames=("{}", "@implementation _\n{}\n@end"), signed_text=r"[-+] ?\(\w"),
    Language("zig", ".zig", "zig:language", judges_syntax=False),
    # No grammar: these are outlined by indentation and checked by their brackets.
    Language("dockerfile", ".dockerfile Dockerfile Containerfile", None, _HASH, "words", heredocs=True,
             section=r"(FROM) "),
    Language("ini", ".ini .cfg .conf .properties .env", None, ("#", ";"), "words", keyed=True, section=_TABLE,
             definition=_TABLE),
    Language("c-like", ".dart .groovy .gradle .proto .sol .glsl", definition=f"{_KEYWORD}|{_TYPED}"),
    Language("script", ".pl .pm .tcl .r .ps1 .zsh .cmake .jl CMakeLists.txt", None, _HASH, "words", heredocs=True,
             definition=_KEYWORD),
    Language("basic", ".vb .bas", None, ("'",), definition=_KEYWORD),
)  # fmt: skip
PLAIN_TEXT = Language("text", "", None, (), "words", offside=True, markup=True, prose=True, signed_text=_BULLET)
COMMAND_TAGS = ("sh", "bash", "shell", "console", "zsh", "text", "output", "plaintext", "txt")  # of fences
SHELL_TAGS = ("powershell", "pwsh", "ps1", "cmd", "bat", "fish", "terminal", "shell-session")  # the other shells
COMMAND_FILES = (".txt", ".sh")
PAGE_TAGS = ("markdown", "md", "mdx")

BY_NAME = {name: language for language in LANGUAGES for name in (language.name, *language.tags.split())}
_BY_FILE = {name: language for language in LANGUAGES for name in language.files.split()}


def language_of(path: str) -> Language:
    file = PurePath(path)
    return _BY_FILE.get(file.name) or _BY_FILE.get(file.suffix.lower()) or _BY_FILE.get(file.stem, PLAIN_TEXT)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def kernel_language(name: str | None) -> Language:
    """By the name that a notebook gives it, if it gives any."""
    name = (name or "python").lower()
    return BY_NAME.get(name) or language_of(f"cell.{'jl' if name == 'julia' else name}")


def file_in(language: Language, stem: str) -> str:
    """A name for a text that is no file."""
    return stem + next(iter(language.files.split()), ".txt")
