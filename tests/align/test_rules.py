"""One small example for each reading rule."""

from typing import NamedTuple

import pytest

from tests.merging import merged, names, resent


class Edit(NamedTuple):
    path: str
    original: str
    snippet: str
    expected: str
    instruction: str | None = None


KEEP = "// ... existing code ...\n"
JOB = "def run(job):\n    start(job)\n    fetch(job)\n    finish(job)\n"
ONE, TWO, THREE = "def one():\n    return 1\n", "def two():\n    return 2\n", "def three():\n    return 3\n"
TWINS = "def read():\n    lock()\n    work()\n\n\ndef write():\n    lock()\n    work()\n"

EDITS = {
    "a marker may keep nothing": Edit(
        "a.py", JOB,
        f"def run(job):\n{KEEP}    start(job)\n    log.info(1)\n    fetch(job)\n{KEEP}",
        "def run(job):\n    start(job)\n    log.info(1)\n    fetch(job)\n    finish(job)\n"),
    "no marker at the ends deletes nothing": Edit(
        "a.py", JOB,
        "    start(job)\n    log.info(1)\n    fetch(job)\n",
        "def run(job):\n    start(job)\n    log.info(1)\n    fetch(job)\n    finish(job)\n"),
    "a wrap indents the kept lines": Edit(
        "a.py", JOB,
        "def run(job):\n    with lock:\n        # ... existing code ...\n",
        "def run(job):\n    with lock:\n        start(job)\n        fetch(job)\n        finish(job)\n"),
    "a wrap that shows its end": Edit(
        "a.py", JOB,
        "def run(job):\n    with lock:\n        # ... existing code ...\n        finish(job)\n",
        "def run(job):\n    with lock:\n        start(job)\n        fetch(job)\n        finish(job)\n"),
    "an unwrap in braces": Edit(
        "a.js", "function run() {\n  if (ok) {\n    start();\n    fetch();\n    stop();\n  }\n}\n",
        f"function run() {{\n  start();\n  {KEEP}  stop();\n}}\n",
        "function run() {\n  start();\n  fetch();\n  stop();\n}\n"),
    "a wrap in braces": Edit(
        "a.js", "function run() {\n  start();\n  stop();\n}\n",
        f"function run() {{\n  try {{\n    {KEEP}  }} finally {{\n    close();\n  }}\n}}\n",
        "function run() {\n  try {\n    start();\n    stop();\n  } finally {\n    close();\n  }\n}\n"),
    "an unwrap dedents the kept lines": Edit(
        "a.py", "def run():\n    with lock:\n        start()\n        fetch()\n        stop()\n",
        "def run():\n    start()\n    # ... existing code ...\n    stop()\n",
        "def run():\n    start()\n    fetch()\n    stop()\n"),
    "code left out between context is deleted": Edit(
        "a.go", "func run() {\n\tstart()\n\tdebug()\n\tstop()\n}\n",
        f"{KEEP}\tstart()\n\tstop()\n{KEEP}",
        "func run() {\n\tstart()\n\tstop()\n}\n"),
    "code left out of a restated function is deleted": Edit(
        "a.rs", "fn run() {\n    start();\n    stop();\n    debug();\n}\n",
        "fn run() {\n    start();\n    stop();\n}\n",
        "fn run() {\n    start();\n    stop();\n}\n"),
    "outer brackets are only a path": Edit(
        "a.json", '{\n  "name": "app",\n  "scripts": {\n    "test": "jest"\n  },\n  "private": true\n}\n',
        '{\n  "scripts": {\n    "test": "vitest"\n  }\n}\n',
        '{\n  "name": "app",\n  "scripts": {\n    "test": "vitest"\n  },\n  "private": true\n}\n'),
    "a class is only a path": Edit(
        "A.java", "class A {\n  int x;\n  void a() {\n    one();\n  }\n  void b() {\n    two();\n  }\n}\n",
        "class A {\n  void b() {\n    two(2);\n  }\n}\n",
        "class A {\n  int x;\n  void a() {\n    one();\n  }\n  void b() {\n    two(2);\n  }\n}\n"),
    "declarations that are not shown stay": Edit(
        "a.css", "a {\n  top: 0;\n}\n.btn {\n  color: red;\n  margin: 0;\n  padding: 0;\n}\n",
        ".btn {\n  margin: 4px;\n}\n",
        "a {\n  top: 0;\n}\n.btn {\n  color: red;\n  margin: 4px;\n  padding: 0;\n}\n"),
    "keys that are not shown stay": Edit(
        "a.yml", "server:\n  host: local\n  port: 80\n  debug: false\n",
        "server:\n  port: 8080\n",
        "server:\n  host: local\n  port: 8080\n  debug: false\n"),
    "comments left out beside unchanged code stay": Edit(
        "a.py", 'def run():\n    """Do it."""\n    start()\n\n    # Twice is safe.\n    stop()\n',
        "def run():\n    start()\n    stop()\n    log(1)\n",
        'def run():\n    """Do it."""\n    start()\n\n    # Twice is safe.\n    stop()\n    log(1)\n'),
    "a comment goes with its deleted code": Edit(
        "a.c", "void run(void) {\n  start();\n  // Dump the state.\n  debug();\n  stop();\n}\n",
        "void run(void) {\n  start();\n  stop();\n}\n",
        "void run(void) {\n  start();\n  stop();\n}\n"),
    "a skipped definition stays between edited ones": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}",
        "def one():\n    return 10\n\ndef three():\n    return 30\n",
        f"def one():\n    return 10\n\n{TWO}\ndef three():\n    return 30\n"),
    "a skipped definition stays inside markers": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}",
        f"{KEEP}def one():\n    return 10\n\ndef three():\n    return 30\n{KEEP}",
        f"def one():\n    return 10\n\n{TWO}\ndef three():\n    return 30\n"),
    "a skipped definition stays if it is used": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}",
        f"{ONE}\ndef three():\n    return two() + 1\n",
        f"{ONE}\n{TWO}\ndef three():\n    return two() + 1\n"),
    "deletion by neighbours": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}", f"{KEEP}    return 1\n\ndef three():\n{KEEP}",
        f"{ONE}\n{THREE}"),
    "deletion by note": Edit("a.py", f"{ONE}\n{TWO}\n{THREE}", f"{KEEP}# (removed two)\n{KEEP}", f"{ONE}\n{THREE}"),
    "deletion by trailing note": Edit(
        "a.py", JOB, "    fetch(job)  # remove this line\n", "def run(job):\n    start(job)\n    finish(job)\n"),
    "deletion by instruction": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}",
        f"{ONE}\ndef three():\n    return 30\n",
        f"{ONE}\ndef three():\n    return 30\n", "Remove two, and make three return 30"),
    "a move": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}", f"{TWO}\n{THREE}\n{ONE}", f"{TWO}\n{THREE}\n{ONE}", "Move one last"),
    "misquoted context keeps the file's bytes": Edit(
        "a.js", "const a = load('x', 1);\nsay(\"it’s\");\n",
        'const a=load("x",1)\ncheck(a);\nsay("it\'s")\n',
        "const a = load('x', 1);\ncheck(a);\nsay(\"it’s\");\n"),
    "a curly apostrophe in single quotes": Edit(
        "a.js", "const a = load('x', 1);\nsay('it’s');\n",
        'const a=load("x",1)\ncheck(a);\nsay("it\'s")\n',
        "const a = load('x', 1);\ncheck(a);\nsay('it’s');\n"),
    "quotes that change the meaning are an edit": Edit(
        "a.sh", "cd /srv\necho '$x'\nexit 0\n", 'cd /srv\necho "$x"\nexit 0\n', 'cd /srv\necho "$x"\nexit 0\n'),
    "spaces in a string are an edit": Edit("a.py", 'go()\nsay("a  b")\n', 'go()\nsay("a b")\n', 'go()\nsay("a b")\n'),
    "a hunk that only restyles is the edit": Edit(
        "a.py", "width=1\nmiddle()\ndepth = 2\n",
        f"width = 1\n{KEEP}depth = 3\n",
        "width = 1\nmiddle()\ndepth = 3\n"),
    "a snippet that only restyles, on request": Edit(
        "a.py", "name = 'x'\nrun()\n", 'name = "x"\n', 'name = "x"\nrun()\n', "Use double quotes"),
    "a lone new version replaces its line": Edit(
        "a.py", "RETRIES = 3\nTIMEOUT = 10\nDEBUG = False\n",
        f"{KEEP}TIMEOUT = 30\n{KEEP}",
        "RETRIES = 3\nTIMEOUT = 30\nDEBUG = False\n"),
    "a new line beside a marker is added": Edit(
        "a.py", JOB,
        f"def run(job):\n    assert job.ready\n{KEEP}",
        "def run(job):\n    assert job.ready\n    start(job)\n    fetch(job)\n    finish(job)\n"),
    "a new definition goes beside its context": Edit(
        "a.py", f"{ONE}\n{THREE}", f"{TWO}\ndef three():\n{KEEP}", f"{ONE}\n{TWO}\n{THREE}"),
    "a new method ends its class": Edit(
        "a.rb", "class Door\n  def open\n    swing\n  end\nend\n",
        "class Door\n  # ... existing code ...\n\n  def lock\n    turn\n  end\nend\n",
        "class Door\n  def open\n    swing\n  end\n\n  def lock\n    turn\n  end\nend\n"),
    "a new method with the body of an old one": Edit(
        "a.py", "class Store:\n    def get(self, key):\n        pass\n",
        "class Store:\n    # ... existing code ...\n\n    def put(self, key, value):\n        pass\n",
        "class Store:\n    def get(self, key):\n        pass\n\n    def put(self, key, value):\n        pass\n"),
    "a new definition follows the file's definitions": Edit(
        "a.py", f'{ONE}\n\nif __name__ == "__main__":\n    one()\n',
        TWO,
        f'{ONE}\n\n{TWO}\n\nif __name__ == "__main__":\n    one()\n'),
    "a new import joins the imports": Edit(
        "a.py", f"import os\n\n{ONE}", f"{KEEP}import sys\n{KEEP}", f"import os\nimport sys\n\n{ONE}"),
    "a changed signature": Edit(
        "a.kt", "fun load(url: String) {\n    open(url)\n}\n",
        f"fun load(url: String, tries: Int) {{\n    {KEEP}}}\n",
        "fun load(url: String, tries: Int) {\n    open(url)\n}\n"),
    "a rename by note": Edit(
        "a.py", f"{ONE}\n{TWO}", f"# renamed from two\ndef pair():\n    {KEEP}", f"{ONE}\ndef pair():\n    return 2\n"),
    "a rename by instruction": Edit(
        "a.py", f"{ONE}\n{TWO}",
        f"def pair():\n    {KEEP}", f"{ONE}\ndef pair():\n    return 2\n", "Rename two to pair"),
    "a rename by its body": Edit(
        "a.py", JOB,
        f"def execute(job):\n    start(job)\n    {KEEP}    finish(job)\n",
        "def execute(job):\n    start(job)\n    fetch(job)\n    finish(job)\n"),
    "a method without its class or indentation": Edit(
        "a.py", "class Box:\n    def size(self):\n        return 1\n",
        "def size(self):\n    return self.width\n",
        "class Box:\n    def size(self):\n        return self.width\n"),
    "hunks out of order": Edit(
        "a.py", f"{ONE}\n{TWO}\n{THREE}",
        f"def three():\n    return 30\n{KEEP}def one():\n    return 10\n",
        f"def one():\n    return 10\n\n{TWO}\ndef three():\n    return 30\n"),
    "missing closing braces": Edit(
        "A.java", "class A {\n  void run() {\n    start();\n    stop();\n  }\n}\n",
        "class A {\n  void run() {\n    start();\n    log(1);\n",
        "class A {\n  void run() {\n    start();\n    log(1);\n    stop();\n  }\n}\n"),
    "twins told apart by their scope": Edit(
        "a.py", TWINS,
        f"def write():\n{KEEP}    work()\n    flush()\n",
        "def read():\n    lock()\n    work()\n\n\ndef write():\n    lock()\n    work()\n    flush()\n"),
    "twins told apart by the instruction": Edit(
        "a.py", TWINS,
        "    work()\n    flush()\n",
        "def read():\n    lock()\n    work()\n\n\ndef write():\n    lock()\n    work()\n    flush()\n",
        "Flush in write"),
    "the whole file": Edit(
        "a.py", f"import sys\n\n{ONE}\n{TWO}",
        f"import sys\n\n{ONE}\ndef two():\n    return sys.maxsize\n",
        f"import sys\n\n{ONE}\ndef two():\n    return sys.maxsize\n"),
    "spaces become the file's tabs": Edit(
        "a.c", "void run(void) {\n\tstart();\n}\n",
        "    start();\n    if (x) {\n        stop();\n    }\n}\n",
        "void run(void) {\n\tstart();\n\tif (x) {\n\t\tstop();\n\t}\n}\n"),
    "tabs become the file's spaces": Edit(
        "a.py", "def run():\n  start()\n",
        "\tstart()\n\tif x:\n\t\tstop()\n", "def run():\n  start()\n  if x:\n    stop()\n"),
    "crlf": Edit("a.py", "start()\r\nstop()\r\n", "start()\nlog(1)\nstop()\n", "start()\r\nlog(1)\r\nstop()\r\n"),
    "mixed endings": Edit("a.py", "go()\nrun()\r\nend()\r\n", "run()\nlog(1)\n", "go()\nrun()\r\nlog(1)\r\nend()\r\n"),
    "bom": Edit("a.py", "\ufeffstart()\n", "log(1)\nstart()\n", "\ufefflog(1)\nstart()\n"),
    "no final newline": Edit("a.py", "start()\nstop()", "start()\nlog(1)\nstop()\n", "start()\nlog(1)\nstop()"),
    "a last line gains its newline": Edit("a.py", "start()", "start()\nlog(1)\n", "start()\nlog(1)"),
    "an empty file": Edit("a.py", "", "import os\n\nprint(os.name)\n", "import os\n\nprint(os.name)\n"),
    "an empty file and markers": Edit("a.py", "", f"{KEEP}{ONE}{KEEP}", ONE),
}  # fmt: skip
FAULTS = {
    "an unwrap dedents the kept lines": "refused as a syntax error",
}


@pytest.mark.parametrize("name", names(EDITS, FAULTS))
def test_rule(name):
    path, original, snippet, expected, instruction = EDITS[name]
    assert merged(path, original, snippet, instruction) == expected


@pytest.mark.parametrize("name", EDITS)
def test_edit_is_never_applied_twice(name):
    path, _, snippet, expected, instruction = EDITS[name]
    assert resent(path, expected, snippet, instruction) == expected
