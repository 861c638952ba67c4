"""Seeded and quick. `pytest tests/test_properties.py --hypothesis-profile thorough` tries many more, at random."""

import os
import tempfile
from contextlib import chdir, contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

import applier
from applier.text import source_lines
from applier.worktree.change import Change
from applier.worktree.results import FileResult
from applier.worktree.textfile import TextFile
from tests.commands import command, git, tree
from tests.merging import merged, resent
from tests.parsers import parses
from tests.programs import careless_edits, forms, real_edits
from tests.promise import bare, invented, is_in_order, lines

edits = real_edits() | careless_edits()


def accepted(edit):
    try:
        return merged(edit.path, edit.original, edit.snippet, edit.instruction)
    except applier.ApplyEditError:
        assume(False)


def flags(edit):
    return "--engine=structure", "--instruction", edit.instruction


@contextmanager
def folder_with(path, data):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(path).write_bytes(data)
        yield Path(path)


@given(edits)
def test_nothing_is_invented_or_broken(edit):
    result = accepted(edit)
    assert invented(edit.original, edit.snippet, result) == []
    assert parses(edit.path, edit.original) and parses(edit.path, result)


@pytest.mark.parametrize("stray", ["\tstop(job)\n", "package a\n", "left := 1\n", "if job == nil {\n}\n"])
def test_go_gains_no_statement_or_package_clause_after_a_function(stray):
    original = "package a\n\nfunc run(job Job) {\n\tload(job)\n\tsend(job)\n}\n"
    with suppress(applier.Refused):
        assert parses("a.go", merged("a.go", original, f"// ... existing code ...\n\tsend(job)\n}}\n{stray}"))


@given(edits)
def test_nothing_is_lost(edit):
    result = accepted(edit)
    assert {*map(bare, edit.added)} <= {*map(bare, lines(result))}
    assert "existing code" not in result
    # A block that the snippet quotes nothing of can go only if it lies between two that it does.
    blocks, quoted = edit.original.split("\n\n"), {*map(bare, lines(edit.snippet))} - {""}
    touched = [at for at, block in enumerate(blocks) if not quoted.isdisjoint(map(bare, lines(block)))]
    outside = [block for at, block in enumerate(blocks) if not touched or not touched[0] <= at <= touched[-1]]
    assert is_in_order("\n".join(outside).splitlines(), result.splitlines())


@given(real_edits())
def test_a_real_edit_with_enough_context_comes_back_exactly(edit):
    try:
        assert merged(edit.path, edit.original, edit.snippet, edit.instruction) == edit.expected
    except applier.Refused as refusal:
        # Context may not be enough where two of its lines recur, or in prose, whose headings enclose nothing.
        pairs = [pair for pair in pairwise(edit.original.splitlines()) if len("".join(pair)) > 15]
        assert (refusal.reason, len(set(pairs)) < len(pairs) or edit.path == "a.txt") == ("ambiguous", True)


@given(real_edits())
def test_a_second_application_changes_nothing(edit):
    assert resent(edit.path, edit.expected, edit.snippet, edit.instruction) == edit.expected


@given(real_edits(), forms, forms)
def test_any_form_merges_like_the_clean_one(edit, form, snippet_form):
    clean = accepted(edit)
    with folder_with(edit.path, form.saved(edit.original)) as file:
        assert command(file, *flags(edit), stdin=snippet_form.saved(edit.snippet)).code == 0
        assert file.read_bytes() == form.saved(clean)


@given(edits, forms, st.booleans())
def test_the_diff_is_the_truth_undo_restores_it_and_a_refusal_writes_nothing(edit, form, is_linked):
    with folder_with(edit.path, form.saved(edit.original)) as file:
        if is_linked:
            os.link(file, "twin")
        before = tree()
        done = command(file, *flags(edit), stdin=edit.snippet)
        written = file.read_bytes()
        event(f"exit code {done.code}")
        if done.out:
            assert (done.code, command("undo").code, tree()) == (0, 0, before)
            git("apply", "--whitespace=nowarn", input=done.out)
            assert file.read_bytes() == written != before[edit.path]
        else:
            assert tree() == before
            assert ["already applied", "refused (", "empty"][done.code] in done.err
            assert done.code != 1 or done.err.splitlines()[0].count(". ") >= 1  # the problem, then the remedy


PIECES = [b"a", b"b\n", b"\n", b"\r", b"\r\n", b"\xe9", b"\f", b"\\", b"-- ", b"++ ", b"@@", b'"', b"'", b"\xc3\xa9"]
contents = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)


@given(contents, contents)
def test_git_applies_the_patch_between_any_two_files(before, after):
    assume(before != after)
    with folder_with("a", before) as file:
        git("apply", "--whitespace=nowarn", input=FileResult("a", Change(file.absolute(), before, after)).patch)
        assert file.read_bytes() == after


@given(contents | st.binary(), st.text())
def test_any_bytes_are_read_whole_or_refused(data, beside):
    try:
        file = TextFile.decode(data, "a", beside)
    except applier.Refused:
        assert b"\0" in data or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    else:
        assert file.encode("".join(source_lines(file.text))) == data
