"""Real files over the size from which Morph's SDK sends a skeleton, with edits at seeded places."""

import os
import random
import re
import shutil
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest

PACKAGES = Path(os.environ.get("CLIENTS", ""), "node_modules")
NODE_MANUAL = Path(shutil.which("node") or "node").resolve().parent.parent / "share/doc/nodejs/api"
CONTEXT = 2


class Sample(NamedTuple):
    path: Path
    comment: str
    statement: str  # a line that can go; its group is a word that can change
    new: str


SAMPLES = [
    Sample(
        Path(sysconfig.get_path("stdlib"), "_pydecimal.py"), "# %s", r" +(\w+) = [\w.]+\([^()]*\)", "audit(context)"
    ),
    Sample(PACKAGES / "zod/src/v3/types.ts", "// %s", r" +const (\w+) = [^`]*;", "audit(input);"),
    Sample(PACKAGES / "bootstrap/dist/js/bootstrap.js", "// %s", r" +const (\w+) = [^`]*;", "audit(element);"),
    Sample(PACKAGES / "bootstrap/dist/css/bootstrap.css", "/* %s */", r" +([a-z-]+): .*;", "isolation: isolate;"),
    Sample(PACKAGES / "mime-db/db.json", "// %s", r' +"source": "(\w+)",', '"deprecated": true,'),
    Sample(NODE_MANUAL / "process.html", "<!-- %s -->", r"<p>(\w+) .*</p>", '<p class="note">Use it with care.</p>'),
]
KINDS = {
    "change": ["change"],
    "insert": ["insert"],
    "delete": ["delete"],
    "three hunks": ["insert", "delete", "change"],
    "CRLF": ["change", "insert"],
}


def margin(line):
    return line[: len(line) - len(line.lstrip())]


def places(sample, lines, count, seed):
    """Statements that are not the last of their block, far apart, whose context the file has only once."""
    text, found = "\n".join(lines), []
    for at in random.Random(seed).sample(range(CONTEXT, len(lines) - CONTEXT - 1), len(lines) - 2 * CONTEXT - 1):
        window = lines[at - CONTEXT : at + CONTEXT + 1]
        if not re.fullmatch(sample.statement, lines[at]) or margin(lines[at + 1]) != margin(lines[at]):
            continue
        if all(window) and text.count("\n".join(window)) == 1 and all(abs(at - other) > 20 for other in found):
            found.append(at)
    return sorted(found[:count])


def edited(sample, line, kind):
    word = re.fullmatch(sample.statement, line).end(1)
    return {"change": [f"{line[:word]}X{line[word:]}"], "insert": [line, margin(line) + sample.new], "delete": []}[kind]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path.name)
def test_an_edit_through_morphs_sdk(call, sample, kind):
    if sample.path.parent == NODE_MANUAL and not NODE_MANUAL.is_dir():
        pytest.skip("this Node.js came without its manual")
    lines = sample.path.read_text(encoding="utf-8").split("\n")
    marker = sample.comment % "... existing code ..."
    result, edit = list(lines), [marker]
    for at, change in reversed(list(zip(places(sample, lines, len(KINDS[kind]), kind), KINDS[kind], strict=True))):
        result[at : at + 1] = new = edited(sample, lines[at], change)
        edit[:0] = [marker, *lines[at - CONTEXT : at], *new, *lines[at + 1 : at + 1 + CONTEXT]]
    ending = "\r\n" if kind == "CRLF" else "\n"
    code, update = ending.join(lines), "\n".join(edit) + "\n"
    answer = call("morph", code, update, "Update the file")
    assert (len(code) > 131_072, answer["asSkeleton"]) == (True, True)
    if kind == "delete" and "error" in answer:  # a line that is only left out may be in doubt, but is then offered
        tags = re.findall(r"\[pick \w+\]", answer["error"])
        picked = [call("morph", code, update, f"Update the file {tag}")["merged"] for tag in tags]
        assert any(own == ending.join(result) for own in picked), answer["error"]
    else:
        assert answer.get("merged", "").split(ending) == result, answer.get("error")
