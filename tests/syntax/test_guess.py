import pytest

from applier.syntax.guess import guess_suffix

TEXTS = {
    ".py": "import os\n\n\ndef main():\n    return os.getcwd()\n",
    ".js": "/**\n * One thing.\n * And another thing.\n */\nconst fs = require('fs');\n",
    ".ts": "export function add(a: number): number {\n  return a;\n}\n",
    ".tsx": "type Props = { a: string };\nexport const A = (p: Props) => <b className={p.a} />;\n",
    ".go": "package main\n\nfunc main() {\n\tx := 1\n}\n",
    ".rs": "use std::io;\n\nfn main() {\n    let mut x = 1;\n}\n",
    ".java": "package a.b;\n\npublic class A {\n    private int size;\n}\n",
    ".rb": "require 'json'\n\ndef run\n  1\nend\n",
    ".sh": "#!/bin/sh\nset -e\necho hi\n",
    ".json": '{\n  "name": "a"\n}\n',
    ".yml": "jobs:\n  test:\n    runs-on: linux\n",
    ".toml": '[project]\nname = "a"\n',
    ".md": "# Tool\n\n## Use\n\n```python\nimport tool\n```\n",
    ".html": "<!DOCTYPE html>\n<script>\nconst a = 1;\nconst b = 2;\n</script>\n",
    ".txt": "Dear reader, hello.\n",
}


@pytest.mark.parametrize("suffix", TEXTS)
def test_guess(suffix):
    assert guess_suffix(TEXTS[suffix]) == suffix


def test_a_language_with_no_rival_costs_no_parse(monkeypatch):
    monkeypatch.delattr("applier.syntax.guess._accepts")
    assert guess_suffix("fn main() {\n}\n") == ".rs"


def test_the_arms_of_a_match_cost_no_parse_by_other_grammars(monkeypatch):
    monkeypatch.delattr("applier.syntax.guess._accepts")
    arms = "".join(f"        Shape::Kind{number}(size) => size,\n" for number in range(9))
    assert guess_suffix(f"fn size(shape: Shape) -> u8 {{\n    match shape {{\n{arms}    }}\n}}\n") == ".rs"


def test_rust_that_is_mostly_statements():
    body = '    let text = read(path).unwrap();\n    let size = Size::of(&text);\n    println!("{}", size);\n'
    assert guess_suffix(f"fn show(path: &str) {{\n{body}}}\n") == ".rs"
