from typing import NamedTuple

import pytest

from applier.syntax.languages import LANGUAGES, PLAIN_TEXT, language_of
from tests.merging import merged, refusal, resent


class Sample(NamedTuple):
    """The file is `above + below`; the edit puts `new` between them. `broken` is a new line that does not parse."""

    path: str
    above: str
    new: str
    below: str
    broken: str = ""

    def snippet(self, line: str) -> str:
        before, after = self.above.splitlines()[-1], self.below.splitlines()[0]
        return f"// ... existing code ...\n{before}\n{line}\n{after}\n// ... existing code ...\n"


SAMPLES = [
    Sample("a.py", "def run():\n    start()\n", "    log(1)", "    stop()\n", "    x = = 1"),
    Sample("a.js", "function run() {\n  start();\n", "  log(1);", "  stop();\n}\n", "  let x = = 1;"),
    Sample("a.ts", "function run(): void {\n  start();\n", "  log(1);", "  stop();\n}\n", "  let x: = 1;"),
    Sample("a.tsx", "const a = (\n  <p>\n    <A />\n", "    <Log />", "    <B />\n  </p>\n);\n", "    <Log x= />"),
    Sample("a.go", "package a\n\nfunc run() {\n\tstart()\n", "\tlog(1)", "\tstop()\n}\n", "\tx := := 1"),
    Sample("a.rs", "fn run() {\n    start();\n", "    log(1);", "    stop();\n}\n", "    let x = = 1;"),
    Sample("A.java", "class A {\n  void run() {\n    start();\n", "    log(1);", "    stop();\n  }\n}\n", "    x = ;"),
    Sample("a.c", "void run(void) {\n  start();\n", "  log(1);", "  stop();\n}\n", "  int x = ;"),
    Sample("a.cpp", "void A::run() {\n  start();\n", "  log(1);", "  stop();\n}\n", "  int x = ;"),
    Sample("A.cs", "class A {\n  void Run() {\n    Start();\n", "    Log(1);", "    Stop();\n  }\n}\n", "    x = ;"),
    Sample("a.rb", "def run\n  start\n", "  log 1", "  stop\nend\n", "  x = = 1"),
    Sample("a.php", "<?php\nfunction run() {\n  start();\n", "  log(1);", "  stop();\n}\n", "  $x = ;"),
    Sample("a.swift", "func run() {\n  start()\n", "  log(1)", "  stop()\n}\n", "  let x = = 1"),
    Sample("a.kt", "fun run() {\n  start()\n", "  log(1)", "  stop()\n}\n", "  val x = = 1"),
    Sample("a.scala", "def run(): Unit = {\n  start()\n", "  log(1)", "  stop()\n}\n", "  val x = log(1,,)"),
    Sample("a.lua", "function run()\n  start()\n", "  log(1)", "  stop()\nend\n", "  local x = = 1"),
    Sample("a.sh", "run() {\n  start\n", "  log 1", "  stop\n}\n", "  if true; then"),
    Sample("a.json", '{\n  "start": 1,\n', '  "log": 2,', '  "stop": 3\n}\n', '  "log": yes,'),
    Sample("a.yml", "run:\n  start: 1\n", "  log: 2", "  stop: 3\n", "  log: [1, 2"),
    Sample("a.toml", "[run]\nstart = 1\n", "log = 2", "stop = 3\n", "log = yes"),
    Sample("a.css", ".run {\n  color: red;\n", "  top: 0;", "  margin: 0;\n}\n", "  top: calc(1px;"),
    Sample("a.html", "<div>\n  <h1>Start</h1>\n", "  <hr>", "  <p>Stop</p>\n</div>\n", '  <a href="x>Log</a>'),
    Sample("a.md", "# Run\n\n1. Start it.\n", "2. Log it.", "3. Stop it.\n"),  # any text is Markdown
    Sample("a.scss", ".run {\n  color: $red;\n", "  @include flat;", "  margin: 0;\n}\n", "  .inner {"),
    Sample("a.vue", "<template>\n  <Start />\n", "  <Log />", "  <Stop />\n</template>\n"),
    Sample("a.svelte", "<script>\n  start();\n", "  log(1);", "  stop();\n</script>\n", "  let x = = 1;"),
    Sample("a.xml", "<run>\n  <start/>\n", "  <log/>", "  <stop/>\n</run>\n", "  <log>"),
    Sample("a.sql", "CREATE TABLE run (\n  start INT,\n", "  log TEXT,", "  stop INT\n);\n", "  log CHAR(8,"),
    Sample("Makefile", "run:\n\t./start\n", "\techo 1", "\t./stop\n"),
    Sample("a.tf", 'resource "job" "run" {\n  start = 1\n', "  log = 2", "  stop = 3\n}\n", "  log = [1"),
    Sample("a.ex", "def run do\n  start()\n", "  log(1)", "  stop()\nend\n", "  x = = 1"),
    Sample("a.m", "- (void)run {\n  [self start];\n", "  [self log:1];", "  [self stop];\n}\n", "  [self log:1;"),
    Sample("a.zig", "fn run() void {\n    start();\n", "    log(1);", "    stop();\n}\n", "    log(1;"),
    Sample("Dockerfile", "FROM alpine\nCOPY . /app\n", "RUN make", 'CMD ["app"]\n'),
    Sample("a.ini", "[run]\nstart = 1\n", "log = 2", "stop = 3\n"),
    Sample("a.dart", "void run() {\n  start();\n", "  log(1);", "  stop();\n}\n", "  if (x) {"),
    Sample("a.pl", "sub run {\n  start();\n", "  log(1);", "  stop();\n}\n", "  log(1"),
    Sample("a.vb", "Sub Run()\n  Start()\n", "  Log(1)", "  Finish()\nEnd Sub\n", "  Log(1"),
    Sample("notes.unknown", "Plan\nStart the engine.\n", "Write it down.", "Stop at noon.\n"),
]


def test_every_language_has_a_sample():
    assert [language_of(sample.path) for sample in SAMPLES] == [*LANGUAGES, PLAIN_TEXT]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path)
def test_line_is_added_once(sample):
    expected = f"{sample.above}{sample.new}\n{sample.below}"
    assert merged(sample.path, sample.above + sample.below, sample.snippet(sample.new)) == expected
    assert resent(sample.path, expected, sample.snippet(sample.new)) == expected


@pytest.mark.parametrize("sample", [sample for sample in SAMPLES if sample.broken], ids=lambda sample: sample.path)
def test_broken_syntax_is_refused(sample):
    refused = refusal(sample.path, sample.above + sample.below, sample.snippet(sample.broken))
    assert refused.reason == "syntax"


def test_error_that_the_file_already_has_does_not_block_an_edit():
    assert merged("a.py", "x = = 1\n\ndef run():\n    start()\n", "    start()\n    stop()\n") == (
        "x = = 1\n\ndef run():\n    start()\n    stop()\n"
    )


@pytest.mark.parametrize(
    ("path", "name"),
    [("src/A.PY", "python"), ("Gemfile", "ruby"), ("Dockerfile.dev", "dockerfile"), ("CMakeLists.txt", "script"),
     ("a.d.ts", "typescript"), (".env", "ini"), ("LICENSE", "text")],
)  # fmt: skip
def test_language_of(path, name):
    assert language_of(path).name == name


@pytest.mark.parametrize(
    "nest",
    [
        pytest.param("".join(f"{' ' * depth}level{depth}:\n" for depth in range(300)), id="mappings"),
        pytest.param("list:\n" + "- " * 300 + "leaf\n", id="lists"),
        pytest.param("flow: " + "[" * 300 + "]" * 300 + "\n", id="flow"),
    ],
)
def test_deep_yaml(nest):
    assert merged("a.yml", f"{nest}name: app\n", "name: app\nport: 80\n") == f"{nest}name: app\nport: 80\n"
