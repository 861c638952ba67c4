"""What is said on standard error."""

from applier.cli import report
from applier.merged import Note
from applier.worktree.results import FileResult


def test_an_unreviewed_merge_is_no_guess(capsys):
    notes = (Note("written", 1, "the model wrote it"), Note("unreviewed", 1, "no model is here"))
    report.report([FileResult("a.py", notes=notes)], as_json=False)
    assert capsys.readouterr().err == "guessed: the model wrote it\nunreviewed: no model is here\n"


def test_progress_shows_at_once_and_gives_way_to_a_stream(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    progress = report.Progress()
    progress.update(40)
    progress.stream("text")
    progress.update(50)
    progress.clear()
    assert capsys.readouterr().err == "\rrunning the model\x1b[K\r\x1b[Ktext"
