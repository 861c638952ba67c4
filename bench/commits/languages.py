"""What a file's name says about its language and its comments."""

from pathlib import PurePosixPath

SUFFIXES = {
    "bash": ".sh .bash",
    "c": ".c .h",
    "cpp": ".cc .cpp .h .hpp",
    "csharp": ".cs",
    "css": ".css",
    "elixir": ".ex .exs",
    "go": ".go",
    "hcl": ".tf .hcl",
    "html": ".html",
    "java": ".java",
    "javascript": ".js .cjs .mjs .jsx",
    "json": ".json",
    "kotlin": ".kt .kts",
    "lua": ".lua",
    "make": ".mk",
    "markdown": ".md .markdown",
    "objc": ".m .mm",
    "php": ".php",
    "python": ".py .pyi",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "scss": ".scss",
    "sql": ".sql",
    "svelte": ".svelte",
    "swift": ".swift",
    "toml": ".toml",
    "tsx": ".tsx",
    "typescript": ".ts .cts .mts .tsx",
    "vue": ".vue",
    "xml": ".xml",
    "yaml": ".yml .yaml",
    "zig": ".zig",
}
# By suffix or by name. Any other file has `#` comments, as most scripts and settings do.
_COMMENTS = {
    "// {}": ".c .h .cc .cpp .hpp .cs .go .java .js .cjs .mjs .jsx .kt .kts .php .rs .swift .ts .cts .mts .tsx"
    " .json .jsonc .json5 .gradle .groovy .proto .scss .api go.mod .scala .sbt .m .mm .zig .zon .pug",
    "/* {} */": ".css",
    "<!-- {} -->": ".md .markdown .html .erb .eex .ejs .svg .xml .csproj .props .targets .config .plist"
    " .vue .svelte .heex .jsp .xib",
    "{{/* {} */}}": ".mdx",
    "-- {}": ".lua .sql .psql .rockspec .luacheckrc",
    '" {}': ".vim",
    '.\\" {}': ".1",
    ".. {}": ".rst",
    "REM {}": ".bat .cmd",
    "# {}": "CMakeLists.txt requirements.txt requirements-dev.txt",
    "{}": ".txt .rdoc AUTHORS CHANGES ChangeLog LICENSE NOTICE README VERSION",
}
_COMMENT_OF = {key: comment for comment, keys in _COMMENTS.items() for key in keys.split()}


def is_in(language: str, path: str) -> bool:
    return PurePosixPath(path).suffix in SUFFIXES[language].split()


def comment_for(path: str) -> str:
    """With `{}` for its words."""
    file = PurePosixPath(path.removesuffix(".in").removesuffix(".dist"))  # templates of the file so named
    return _COMMENT_OF.get(file.name) or _COMMENT_OF.get(file.suffix, "# {}")


def marker_for(path: str) -> str:
    return comment_for(path).format("... existing code ...")
