"""Fuzzes the reply, marker and diff readers, and the merge behind them. It needs `pip install atheris`.

python -m tests.fuzz CORPUS_FOLDER -max_total_time=600 -timeout=10 -max_len=2000
"""

import contextlib
import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["applier.snippet", "applier.reply", "applier.hook", "applier.patch"]):
    import applier
    from applier.hook import losses
    from applier.reply import routing
    from applier.snippet import garbled, whole  # noqa: F401

from tests.parsers import parses
from tests.programs import SYNTAXES

CASES = Path(__file__).parent / "cases"
FILES = {
    "a.py": 'import os\n\n\ndef run(job):\n    """Runs."""\n    start(job, "é")\n    if job.ok:\n        stop(job)\n',
    "src/b.js": "/* A\n */\nfunction run(job) {\n  start(job, [1, 2]);\n  return stop(job);\n}\n",
    "c.json": '{\n  "name": "app",\n  "list": [\n    1,\n    2\n  ]\n}\n',
    "d.yaml": "jobs:\n  - name: a\n    run: |\n      make\n  - name: b\n",
    "e.md": "# Title\n\n- one\n+ two\n\n```sh\nmake\n```\n\n## More\r\ntext",
    "f.toml": '[tool]\nname = "app"\n\n[tool.more]\nsize = 1\n',
    "g.sh": "run() {\n\tcat <<END\nhello\nEND\n}\n",
    "empty.py": "",
}


class Files:
    def read(self, name):
        return FILES.get(name)

    def ending_in(self, name):
        return [own for own in FILES if own.endswith(f"/{name}")]


def merge(path, snippet):
    with contextlib.suppress(applier.ApplyEditError):
        text = applier.merge(FILES[path], snippet, path=path, engine="structure").text
        assert parses(path, text), "it broke the syntax"
        known = set(FILES[path] + snippet + " \t\n,")
        assert known.issuperset(text), "it invented text"


def try_one(data):
    """The first byte picks the reader. Any exception but the product's own is a finding."""
    choice, text = (data[:1] or b"0")[0] % (len(FILES) + 2), data[1:].decode(errors="replace")
    if choice < len(FILES):
        return merge(list(FILES)[choice], text)
    with contextlib.suppress(applier.ApplyEditError):
        if choice == len(FILES):
            for path in ("a.py", "e.md"):
                losses.find_losses(FILES[path], text, path)
            return whole.check_whole(whole.as_new_file(text, "a.py"), "a.py")
        for edit in routing.read_reply(text, Files()).edits:
            if edit.blocks and edit.name in FILES:
                for snippet in edit.snippets(FILES[edit.name]):
                    merge(edit.name, snippet)
            elif edit.blocks:
                edit.whole_text()


def seeds():
    for number, (path, text) in enumerate(FILES.items()):
        own, marker = text.splitlines(), SYNTAXES["a.py"].marker
        signed = "".join(f"{sign}{line}\n" for sign, line in zip(" -+ ", [*own[-3:-1], *own[-2:]]))
        diff = f"--- a/{path}\n+++ b/{path}\n@@ -{max(len(own) - 2, 0)},3 +{max(len(own) - 2, 0)},3 @@\n{signed}"
        pair = "<<<<<<< SEARCH\n{0}\n=======\n{0}\n>>>>>>> REPLACE\n".format("".join(own[-2:-1]))
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{signed}*** End Patch\n"
        for snippet in (text, f"{marker}\n{text[20:]}// removed run\nf(...) {{ ... }}\n", diff, pair, patch):
            yield from (
                (number, snippet),
                (len(FILES), snippet),
                (len(FILES) + 1, f"In `{path}`:\n```\n{snippet}```\n"),
            )
    for line in (CASES / "replies.jsonl").read_text(encoding="utf-8").splitlines():
        yield len(FILES) + 1, json.loads(line)["reply"]


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, (choice, text) in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(bytes([choice]) + text.encode())
    atheris.Setup(sys.argv, try_one)
    atheris.Fuzz()
