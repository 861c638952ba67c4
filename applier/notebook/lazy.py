"""A lazy snippet, or plain code, for a notebook's cells."""

from itertools import dropwhile, pairwise

from applier.errors import Reason, Refused
from applier.merged import Merged, Note
from applier.notebook.file import CODE, Cell, are_equal
from applier.notebook.job import Job
from applier.notebook.script import BOUNDARY, kind_under, new_cell
from applier.notebook.wording import check_is_last, heading_for
from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.fences import FENCE
from applier.snippet.intent import Intent
from applier.syntax.tokens import WORD
from applier.text import bare_lines

_LABEL = lazy(r"(?i)(?:#|//) *(?:In ?\[ ?\d* ?\]:?|(?:in )?cell \d+\b.*)\s*$")


def merged_lazily(job: Job, snippet: str) -> Merged:
    cells, lines = job.notebook.cells, _without_labels(job, bare_lines(snippet))
    heading = heading_for(job.instruction or "", lines)
    if added := _all_new(job, [*filter(None, [heading]), *lines]):
        return added
    quoted = [{line.strip() for line in lines if WORD.search(line)} & _lines_of(own) for own in cells]
    most = max(zip(cells, quoted), key=lambda pair: len(pair[1]))[0] if any(quoted) else Cell(CODE, "")
    shown = [own for own in cells if job.language(own) is job.language(most)]
    merged, made = job.in_cells(shown, "".join(f"{line}\n" for line in lines), most)
    gone = {own.place for own in shown} - {own.place for own in made}
    if gone and not Intent(job.instruction, [], job.path).removes_something:
        problem = f"the edit would delete cell {min(own or 0 for own in gone) + 1}"
        raise Refused(Reason.AMBIGUOUS, problem, remedy="Put a marker where cells are left out, or say that it goes")
    return merged._replace(text=job.notebook.with_cells(_among_hidden(job, made, shown)))


def _all_new(job: Job, lines: list[str]) -> Merged | None:
    """Code under `# %%` that is like no cell, and has no context, goes to the end."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    is_fenced = len(filled) > 1 and all(FENCE.match(lines[filled[at]]) for at in (0, -1))
    body = list(
        dropwhile(
            lambda line: not line.strip() or markers.may_elide(line),
            lines[filled[0] + 1 : filled[-1]] if is_fenced else lines,
        )
    )
    if not body or not BOUNDARY.match(body[0]) or any(map(markers.may_elide, body)):
        return None
    starts = [at for at, line in enumerate(body) if BOUNDARY.match(line)]
    new = [
        new_cell(kind_under(body[at]), "\n".join(body[at + 1 : stop])) for at, stop in pairwise([*starts, len(body)])
    ]
    cells = job.notebook.cells
    if are_equal(cells[-len(new) :], new):
        return Merged(job.notebook.text)
    if any(_lines_of(old) & _lines_of(own) for old in cells for own in new):
        return None
    check_is_last(job.instruction or "")
    for cell in new:
        job.check_syntax(cell)
    note = Note("placed", job.notebook.line_of(len(cells) - 1, 0) if cells else 1, "the new cell goes to the end")
    return Merged(job.notebook.with_cells([*cells, *new]), notes=(note,))


def _without_labels(job: Job, lines: list[str]) -> list[str]:
    """`# Cell 3` says where the code goes, and that other cells may lie between."""
    known, kept = set().union(*map(_lines_of, job.notebook.cells)), list[str]()
    for line in lines:
        if not _LABEL.match(line) or line.strip() in known:
            kept.append(line)
        else:
            is_first = not any(own.strip() and not FENCE.match(own) for own in kept)
            kept.append("" if is_first else "# ... existing code ...")
    return kept


def _among_hidden(job: Job, made: list[Cell], shown: list[Cell]) -> list[Cell]:
    """A new cell follows the one that it follows in the edit."""
    hidden = [own for own in job.notebook.cells if own not in shown]
    placed, index = (
        [(own.place or 0, 0, own) for own in hidden],
        (shown[0].place or 0) - 1 if shown else len(hidden),
    )
    for cell in made:
        index = index if cell.place is None else cell.place
        twin = next((own for own in hidden if cell.place is None and _lines_of(own) & _lines_of(cell)), None)
        if twin and twin.source.strip() != cell.source:
            problem = f"a new cell may be a version of cell {(twin.place or 0) + 1}"
            raise Refused(Reason.AMBIGUOUS, problem, remedy="Send the edit of that cell by itself")
        placed += [] if twin else [(index, len(placed) + 1, cell)]
    return [cell for *_, cell in sorted(placed, key=lambda own: own[:2])]


def _lines_of(cell: Cell) -> set[str]:
    return {line.strip() for line in cell.source.split("\n") if WORD.search(line)}
