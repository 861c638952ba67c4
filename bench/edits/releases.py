"""The source files that changed from one release to the next."""

import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

from bench.edits.languages import BY_SUFFIX, Language, language_of

MAX_LINES = 1500
MAX_WIDTH = 400
_NOT_SOURCE = re.compile(
    r"(^|/)(dist|build|bundles|out|esm|cjs|umd|lib/(commonjs|module|typescript)|_?vendor(ed)?|third[-_]?party|deps|ext"
    r"|node_modules|typeshed|generated|codegen|paper|compiled|prebuilds|[^/]*\.(dist-info|xcframework))/"
    r"|[.-](min|bundle|esm|generated)\.|lock\.|shrinkwrap|^css/",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"@generated|auto-?generated|generated (by|from|with)|do not (edit|modify)", re.IGNORECASE)
# Characters that tools disagree on as line ends.
_ODD_BREAKS = re.compile("[\0\r\v\f\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class Revision:
    path: str
    language: Language
    old: str
    new: str


def revisions(archives: Iterable[Path]) -> Iterator[Revision]:
    for before, after in pairwise(map(sources, archives)):
        for path in sorted(before.keys() & after.keys()):
            if before[path] != after[path] and (language := language_of(path, before[path])):
                yield Revision(path, language, before[path], after[path])


def sources(archive: Path) -> dict[str, str]:
    return {path: text for path, data in _members(archive) if (text := _source_text(data))}


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            yield from ((name, wheel.read(name)) for name in wheel.namelist() if _wanted(name))
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            path = member.name.partition("/")[2]
            if member.isfile() and _wanted(path) and (file := tar.extractfile(member)):
                yield path, file.read()


def _wanted(path: str) -> bool:
    return PurePosixPath(path).suffix in BY_SUFFIX and not _NOT_SOURCE.search(path)


def _source_text(data: bytes) -> str | None:
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None
    lines = text.splitlines()
    if not 5 <= len(lines) <= MAX_LINES or max(map(len, lines)) > MAX_WIDTH:
        return None
    if _ODD_BREAKS.search(text) or _GENERATED.search(text[:600]) or "sourceMappingURL=" in lines[-1]:
        return None
    return text.removesuffix("\n") + "\n"
