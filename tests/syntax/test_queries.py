"""What each language's query finds in a small file.

A sample notes what to expect of a row after a `«`: `import`, `quoted` (it starts inside a string or block comment),
or a definition's kind and name, with `+N` if it ends N rows further down. Rows without a note must be none of these.
"""

import pytest

from applier.syntax.source import Source
from tests.syntax.code_samples import CODE

COMPONENT = """\
<script>
  import a from "a";                    « import
  function greet(name) {                « function greet +2
    return name;
  }
</script>
<!-- one
two -->                                 « quoted
<style>
  .card {                               « section .card +2
    color: red;
  }
</style>
<style lang="scss">
  .wide {                               « section .wide +2
    width: 100%;
  }
</style>
"""

CSS = """\
@import "base.css";                     « import
a, .link {                              « section a, .link +2
  color: red;
}
@media (min-width: 1px), print {        « extension @media (min-width: 1px) print +2
  p { margin: 0; }                      « section p
}
@keyframes spin {                       « section @keyframes spin +2
  from { opacity: 0; }
}
"""

SAMPLES = {
    **CODE,
    "a.json": """\
/* one
two */                                  « quoted
{"a": 1}
""",
    "a.yaml": """\
run: |
  # one                                 « quoted
name: two
""",
    "a.toml": '''\
[tool.app]                              « section tool.app +2
text = """one
[two]"""                                « quoted
[[bin]]                                 « extension bin +1
name = "a"
''',
    "a.css": CSS,
    "a.scss": CSS,
    "a.html": COMPONENT,
    "a.vue": COMPONENT,
    "a.svelte": COMPONENT,
    "a.md": """\
# Title                                 « section Title +6
## Install                              « section Install +3
```sh
# not a heading                         « quoted
```                                     « quoted
## Use                                  « section Use +1
Text.
""",
    "a.xml": """\
<a>
  <!-- one
  two -->                               « quoted
  <![CDATA[one
  two]]>                                « quoted
</a>
""",
    "a.sql": """\
CREATE TABLE app.users (                « section app.users +2
  id int REFERENCES people (id)
);
CREATE INDEX by_id ON users (id);       « section by_id
CREATE VIEW names AS SELECT 'one        « section names +1
two';                                   « quoted
""",
    "a.tf": """\
region = "north"                        « variable region
resource "bucket" "logs" {              « section resource bucket logs +5
  lifecycle {}                          « extension lifecycle
  policy = <<TEXT
one                                     « quoted
TEXT                                    « quoted
}
""",
    "Makefile": """\
include common.mk                       « import
CC := cc                                « variable CC
.PHONY: all
all check: main.o                       « function all check +1
\t$(CC) main.o
""",
}


@pytest.mark.parametrize("path", SAMPLES)
def test_query_finds_what_the_sample_notes(path: str) -> None:
    rows = [line.partition("«") for line in SAMPLES[path].splitlines()]
    source = Source("".join(f"{code.rstrip()}\n" for code, _, _ in rows), path)

    found = [(row, "import") for row in source.imports]
    found += [(row, "quoted") for row, quoted in enumerate(source.quoted) if quoted]
    for row, definition in source.definitions.items():
        below = source.ends[row] - row
        found.append((row, f"{definition.kind} {definition.name}" + (f" +{below}" if below else "")))

    assert sorted(found) == [(row, note.strip()) for row, (_, _, note) in enumerate(rows) if note]
