import pytest

from applier import InputError
from applier.cli.settings import resolve


def test_flags_then_the_environment_then_the_project(repo, monkeypatch):
    (repo / "pyproject.toml").write_text("[tool.apply-edit]\nseed = 1\nbeam-width = 1\ntop_p = 1\nguide = true\n")
    monkeypatch.setenv("APPLY_EDIT_SEED", "2")
    monkeypatch.setenv("APPLY_EDIT_BEAM_WIDTH", "2")
    found = resolve({"seed": 0, "guide": False, "top_p": None}, repo / "src")
    assert found == {"seed": 0, "beam_width": 2, "top_p": 1.0, "guide": False}


def test_paths_start_at_the_project(repo):
    (repo / "own.toml").touch()
    (repo / "pyproject.toml").write_text('[tool.apply-edit]\nprofile = "own.toml"\n')
    assert resolve({}, repo / "src") == {"profile": str(repo / "own.toml")}


@pytest.mark.parametrize("model", ["stranger/model", "./own"])
def test_a_project_cannot_choose_the_model(repo, model, capsys):
    (repo / "own").mkdir()
    (repo / "pyproject.toml").write_text(f'[tool.apply-edit]\nmodel = "{model}"\n')
    assert resolve({}, repo) == {}
    assert "ignoring `model`" in capsys.readouterr().err


def test_the_search_ends_at_the_repository(repo):
    (repo.parent / "pyproject.toml").write_text("[tool.apply-edit]\nseed = 1\n")
    assert resolve({}, repo) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.apply-edit]\nsed = 1", "unknown setting: sed"),
        ('[tool.apply-edit]\nguide = "maybe"', "guide cannot be 'maybe'"),
        ("[tool]\napply-edit = 1", "must be a table"),
        ("[tool.apply-edit", "cannot read"),
        ('[tool.apply-edit]\nprofile = "../private.toml"', "neither built in nor a file of that project"),
        ('[tool.apply-edit]\nhost = "0.0.0.0"', "unknown setting: host"),
    ],
)
def test_bad_settings(repo, text, message):
    (repo / "pyproject.toml").write_text(text)
    (repo.parent / "private.toml").touch()
    with pytest.raises(InputError, match=message):
        resolve({}, repo)
