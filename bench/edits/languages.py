"""The languages that cases are made in."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: str
    comment: str = "// {}"
    grammar: str | None = None  # "wheel.function", less the wheel's tree_sitter_ prefix
    share: float = 1  # the most that it may take of a package's edits


_LANGUAGES = (
    Language("python", ".py", "# {}", "python.language", share=0.7),
    Language("javascript", ".js .mjs .cjs .jsx", grammar="javascript.language"),
    Language("typescript", ".ts", grammar="typescript.language_typescript"),
    Language("tsx", ".tsx", grammar="typescript.language_tsx"),
    Language("java", ".java", grammar="java.language"),
    Language("kotlin", ".kt", grammar="kotlin.language"),
    Language("swift", ".swift", grammar="swift.language"),
    Language("c", ".c .h", grammar="c.language"),
    Language("cpp", ".cc .cpp .hpp", grammar="cpp.language"),
    Language("csharp", ".cs", grammar="c_sharp.language"),
    Language("go", ".go", grammar="go.language"),
    Language("rust", ".rs", grammar="rust.language"),
    Language("ruby", ".rb .podspec", "# {}", "ruby.language"),
    Language("css", ".css .scss", "/* {} */", "css.language", share=0.25),
    Language("json", ".json", grammar="json.language", share=0.08),
    Language("yaml", ".yml .yaml", "# {}", "yaml.language", share=0.08),
    Language("toml", ".toml", "# {}", "toml.language", share=0.08),
    Language("markdown", ".md", "<!-- {} -->", share=0.08),
)
BY_SUFFIX = {suffix: language for language in _LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str, text: str) -> Language | None:
    suffix = PurePosixPath(path).suffix
    if suffix == ".h" and re.search(r"^(@interface|@protocol|#import)\b", text, re.MULTILINE):
        return None  # Objective-C
    if suffix == ".h" and re.search(r"^\s*(namespace|template|class)\b|\w::\w", text, re.MULTILINE):
        return BY_SUFFIX[".cpp"]
    return BY_SUFFIX.get(suffix)
