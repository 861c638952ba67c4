"""The ways in which a reply names a file."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from applier.patterns import lazy
from applier.snippet.markers import comment_body
from applier.syntax.languages import BY_NAME, COMMAND_TAGS, PLAIN_TEXT, Language, is_notebook, language_of

Exists = Callable[[str], bool]

_PATH = r"(?:[A-Za-z]:[/\\])?[\w@.~/\\\[\]()+$-]+"
_LABEL = r"(?i:(?:new |updated |modified )?(?:file ?(?:path|name)?|path))"
_COMMENTED = lazy(rf"(?:(?P<label>{_LABEL}):? +|(?i:in):? +)?`?(?P<path>{_PATH}?)`?:?(?: \(.*\))?")
_LABELLED = lazy(rf"{_LABEL}: +`?(?P<path>[^`]+?)`?")
_ATTRIBUTE = lazy(r"""\b(?:title|file|filename|filepath|path|name)=(?:"([^"]+)"|'([^']+)'|([^\s}]+))""")
_DECORATION = lazy(r"^\s*(?:\d+[.)] |[^\w\s./`\[~]+ |\*\*)*|\*\*|</?(?:summary|code|b|strong|path)>")
SHOWS_USE = lazy(
    r"(?i)\b(?:usage|examples?|output|prints?|you (?:can|could|should see)|how to|try it|results?|responses?|returns?"
    r"|(?:to )?(?:use|test|try|run|verify|call) (?:it|this|them)|to (?:use|test|try|run|verify|check)|for (?:reference"
    r"|context))\b"
)  # of the words before a block that is for no file


def _never(name: str) -> bool:
    return False


def is_source_file(name: str, exists: Exists = _never) -> bool:
    is_library = re.fullmatch(r"[A-Z][a-z]+\.js", name)  # such as Node.js
    return "://" not in name and (exists(name) or (language_of(name) is not PLAIN_TEXT and not is_library))


def _is_file(name: str, exists: Exists) -> bool:
    """Where a file's name is to be expected, its shape is enough."""
    shaped = re.search(r"(?:^|[/\\])\.\w[\w.-]*$|\w\.(?:txt|rst|csv|tsv|lock|in)$|[/\\].*\w\.[A-Za-z]\w{0,9}$", name)
    return is_source_file(name, exists) or bool(shaped and "://" not in name)


def in_comment(line: str, exists: Exists = _never) -> str | None:
    """`# shop/cart.py`, or `// File: shop/cart.js`."""
    body = comment_body(line) or ""
    found = _COMMENTED.fullmatch(body)
    if found and found["path"] and is_source_file(found["path"], exists):
        return found["path"]
    found = _LABELLED.fullmatch(body)
    return found["path"] if found and _is_file(found["path"], exists) else None


def ends_in(path: str, name: str) -> bool:
    return f"/{path}".endswith("/" + name.replace("\\", "/").removeprefix("./").removeprefix("path/to/"))


def tag_of(header: str) -> str:
    return re.split(r"[:\s{]", header.strip())[0].lower()


def in_header(header: str, exists: Exists = _never) -> str | None:
    """`python:shop/cart.py`, `python shop/cart.py`, `python title="shop/cart.py"`, or the path alone."""
    header = header.strip()
    if found := _ATTRIBUTE.search(header):
        name = next(filter(None, found.groups()))
        return name if _is_file(name, exists) or "." in name else None
    if found := re.fullmatch(r"[\w+#-]+: ?(.+?)(?::\d+(?:[-:]\d+)?| \(.*\)| \{.*\})?", header):
        return found[1] if re.fullmatch(_PATH, found[1]) or _is_file(found[1], exists) else None
    tag, _, rest = header.partition(" ")
    options = (tag * bool(re.search(r"[./]", tag)), rest.strip() * exists(rest.strip()), *rest.split())
    return next((name for option in options if (name := option.strip("\"'")) and _is_file(name, exists)), None)


def in_label(line: str, exists: Exists, *, is_expected: bool = False) -> str | None:
    """A line that holds a path and nothing else: bare, as a heading, in bold, or after `File:`.

    `is_expected`: the format puts a name there, so it need have no known suffix.
    """
    text = _DECORATION.sub("", line).strip().removesuffix(":")
    found = re.fullmatch(rf"(?:(?P<label>{_LABEL}):? +)?(?:`(?P<quoted>[^`]+)`|(?P<bare>.+?)):?(?: \(.*\))?", text)
    name = found and (found["quoted"] or found["bare"])
    if not found or not name or not (re.fullmatch(_PATH, name) or exists(name) or found["label"]):
        return None
    is_said = found["label"] and (found["quoted"] or " " not in name)
    is_shaped = is_expected and (found["quoted"] or re.search(r"\w[./]\w", name) or re.fullmatch(r"[\w-]+", line))
    return name if _is_file(name, exists) or ((is_said or is_shaped) and not name.endswith("/")) else None


def with_spaces(line: str) -> str | None:
    """A heading or a line in bold, if all of it could be one path that has spaces."""
    text = _DECORATION.sub("", line).strip().removesuffix(":")
    return text if heading_level(line) and re.fullmatch(r"[\w./-]+(?: [\w./-]+)+\.\w+", text) else None


def in_sentence(line: str, exists: Exists, *, is_script: bool = False) -> list[str]:
    """`is_script`: the file that is sought need have no suffix."""
    line = re.sub(r"\w+://\S+", "", re.sub("</?code>", "`", line))
    quoted = [re.sub(r"(?::|#L)\d[\dL:-]*$", "", name) for name in re.findall(r"`([^`]+)`", line)]
    paths = [name for name in quoted if re.fullmatch(rf"{_PATH}|\w[\w-]*/[\w /-]+\.\w+", name)]
    found = [name for name in quoted if exists(name) or (name in paths and _is_file(name, exists))]
    found += [name for name in paths if is_script and re.search(r"\w/[\w-]+$", name)]
    words = (word.rstrip(".") for word in re.findall(r"[\w@./\\-]+", re.sub("`[^`]*`", "", line), re.ASCII))
    found += [word for word in words if re.search(r"\w\.\w|/|^[A-Z]\w+file$", word) and is_source_file(word, exists)]
    return list(dict.fromkeys(found))


def heading_level(line: str) -> int:
    """0 for no heading. A line in bold is one below all of Markdown's."""
    if found := re.match(r" {0,3}(#{1,6}) ", line):
        return len(found[1])
    return 7 if re.fullmatch(r"\s*(?:\d+[.)] )?\*\*[^*]+\*\*:?\s*|.*<summary>.*", line) else 0


def language_tagged(tag: str) -> Language:
    return BY_NAME.get(tag) or language_of(f"file.{tag}")


def is_shell(tag: str) -> bool:
    return tag in COMMAND_TAGS


def suits(tag: str, name: str) -> bool:
    """Whether a block with this tag could be code of that file."""
    tagged, own = language_tagged(tag), language_of(name)
    if is_shell(tag) and tagged is PLAIN_TEXT:
        return own is PLAIN_TEXT and tag in ("text", "plaintext", "txt")
    if (
        tagged is PLAIN_TEXT
        or tagged is own
        or (is_notebook(name) and not is_shell(tag))
        or PurePosixPath(name).suffix == f".{tag}"
    ):
        return True
    could_be_script = not is_shell(tag) or "." not in PurePosixPath(name).name
    return tagged.family == own.family != "" or (own is PLAIN_TEXT and could_be_script)
