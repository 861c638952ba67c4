"""Hypothesis strategies: small files, real edits of them, careless snippets, and the forms in which files are saved."""

from typing import NamedTuple

from hypothesis import strategies as st

NOUNS = ["order", "cart", "price", "user", "stock", "mail", "queue", "token", "café", "route", "shelf", "ticket"]
VERBS = ["load", "check", "send", "drop", "count", "merge", "print", "lock"]
NEW = ["zebra_audit", "quickly_flush", "vex_journal", "jumbo_warning", "why_xylophone"]


class Syntax(NamedTuple):
    marker: str
    header: str
    statement: str
    closer: tuple[str, ...] = ()
    frame: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())


SYNTAXES = {
    "a.py": Syntax("# ... existing code ...", "def {}(job):", "    {}(job, '{}')"),
    "a.js": Syntax("// ... existing code ...", "function {}(job) {{", "  {}(job, '{}');", ("}",)),
    "a.go": Syntax(
        "// ... existing code ...", "func {}(job Job) {{", '\t{}(job, "{}")', ("}",), (("package a", ""), ())
    ),
    "a.yaml": Syntax("# ... existing code ...", "{}:", "  {}_{}: true"),
    "a.toml": Syntax("# ... existing code ...", "[{}]", '"{}_{}" = "on"'),
    "a.json": Syntax(
        "// ... existing code ...", '  "{}": [', '    "{} {}",', ("    0", "  ],"), (("{",), ('  "end": 0', "}"))
    ),
    "a.txt": Syntax("... existing code ...", "About the {}", "First {} the {}."),
}


class Edit(NamedTuple):
    path: str
    original: str
    snippet: str
    expected: str | None = None
    added: tuple[str, ...] = ()

    @property
    def instruction(self):
        """A snippet that only leaves lines out can look like an applied one, so the manual asks for a word."""
        return "Remove what is unused" if self.expected and not self.added else "Edit it"


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


@st.composite
def programs(draw):
    """(Path, rows), where a row is a line and whether it is a statement. Statements recur between blocks."""
    path = draw(st.sampled_from(list(SYNTAXES)))
    syntax, rows = SYNTAXES[path], []
    statements = st.tuples(st.sampled_from(VERBS), st.sampled_from(NOUNS))
    for name in draw(st.lists(st.sampled_from(NOUNS[:8]), min_size=1, max_size=5, unique=True)):
        body = draw(st.lists(statements, min_size=3, max_size=7, unique=True))
        rows += [(syntax.header.format(name), False), *((syntax.statement.format(*own), True) for own in body)]
        rows += [(line, False) for line in (*syntax.closer, *[""] * (path != "a.json"))]
    head, tail = ([(line, False) for line in own] for own in syntax.frame)
    return path, [*head, *rows[: len(rows) - (path != "a.json")], *tail]


@st.composite
def real_edits(draw):
    """Statements added, changed or deleted, and shown as the manual asks: with their header and two lines around."""
    path, rows = draw(programs())
    syntax, new, added = SYNTAXES[path], [[line] for line, _ in rows], []
    inner = [at for at in range(1, len(rows) - 1) if all(is_statement for _, is_statement in rows[at - 1 : at + 2])]
    places = draw(st.lists(st.sampled_from(inner), min_size=1, max_size=3, unique=True))
    for at, word in zip(places, NEW):
        line = syntax.statement.format(word, word[::-1])
        new[at] = draw(st.sampled_from([[line, rows[at][0]], [line], []]))
        added += [line] * bool(new[at])
    width = draw(st.integers(2, 4))
    shown = {own for at in places for own in range(at - width, at + width + 1)}
    shown |= {max(own for own in range(at) if not rows[own][1]) for at in places}
    snippet = []
    for at, own in enumerate(new):
        snippet += own if at in shown else [syntax.marker] * (snippet[-1:] != [syntax.marker])
    original, expected = text_of(line for line, _ in rows), text_of(line for own in new for line in own)
    return Edit(path, original, text_of(snippet), expected, tuple(added))


@st.composite
def careless_edits(draw):
    """Runs of the file's lines, new lines and markers, in any order and at any depth. Most are refused."""
    path, rows = draw(programs())
    syntax, own = SYNTAXES[path], [line for line, _ in rows]
    runs = st.builds(lambda at, count: own[at : at + count], st.integers(0, len(own) - 1), st.integers(1, 6))
    news = [syntax.statement.format(word, word[::-1]) for word in NEW]
    others = st.sampled_from([*news, syntax.header.format("novelty"), *[syntax.marker] * 4, ""]).map(
        lambda line: [line]
    )
    shifted = st.builds(
        lambda run, margin: [margin + line.lstrip() for line in run], runs, st.sampled_from(["", "   "])
    )
    snippet = [line for run in draw(st.lists(runs | others | shifted, min_size=1, max_size=7)) for line in run]
    return Edit(path, text_of(own), text_of(snippet), None, tuple(set(news) & set(snippet)))


class Form(NamedTuple):
    encoding: str
    mark: str
    ending: str
    is_ended: bool

    def saved(self, text):
        return (self.mark + (text if self.is_ended else text[:-1]).replace("\n", self.ending)).encode(self.encoding)


_ENCODINGS = [("utf-8", ""), ("utf-8", "\ufeff"), ("latin-1", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")]
forms = st.builds(
    lambda encoding, *rest: Form(*encoding, *rest),
    st.sampled_from(_ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
