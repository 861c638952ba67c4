"""Turn one edit into one case."""

from random import Random
from typing import Any

from bench.edits.changes import Edit
from bench.edits.forms import FORMS
from bench.edits.hunks import Hunk, places, quote
from bench.edits.instructions import describe
from bench.edits.rules import fits_plain_snippet, needs_evidence

Case = dict[str, Any]
INSTRUCTED = 0.4


def restate(edit: Edit, rng: Random, *, thin: bool) -> Case | None:
    """The fields that follow from the edit alone, or None if it cannot be anchored."""
    hunks = quote(edit, rng, thin=thin)
    if hunks is None:
        return None
    plain = fits_plain_snippet(edit)
    forms = [form for form in FORMS if (plain or form.shows_removals) and (form.can_be_thin or not thin)]
    snippet = None
    while snippet is None:  # ends, since every edit fits a diff
        form = rng.choices(forms, [form.weight for form in forms])[0]
        snippet = form.write(edit, hunks, rng)
    must_instruct = needs_evidence(edit) and not form.shows_removals and form.name != "removal-note"
    return {
        "path": edit.path,
        "original": edit.old.text,
        "snippet": "\n".join(snippet.lines) + "\n",
        "instruction": describe(edit) if must_instruct or rng.random() < INSTRUCTED else None,
        "expected": edit.new.text,
        "also_ok": [],
        "may_refuse": thin,
        "tags": [form.name, *snippet.tags, *_tags(edit, hunks)],
        "language": edit.language.name,
    }


def _tags(edit: Edit, hunks: list[Hunk]) -> list[str]:
    facts = {
        "insert": any(not edit.removed(change) for change in edit.changes),
        "delete": any(not edit.added(change) for change in edit.changes),
        "replace": any(edit.added(change) and edit.removed(change) for change in edit.changes),
        "multi-hunk": len(hunks) > 1,
        "rename": bool(edit.rename),
        "new-definition": bool(edit.new_definitions) and not edit.rename,
        "delete-definition": needs_evidence(edit),
        "twin-context": any(len(places(edit.old.lines, hunk.before(edit))) > 1 for hunk in hunks),
    }
    return [tag for tag, holds in facts.items() if holds]
