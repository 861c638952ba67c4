import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from applier.syntax.languages import LANGUAGES
from bench.commits import __main__ as command
from bench.commits import generate
from bench.commits.languages import SUFFIXES, marker_for
from bench.commits.repositories import SPLITS, GitError, Repository, git_directory, pinned

MARKER = "# ... existing code ..."


def git(repo: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout.strip()


def commit(repo: Path, files: dict[str, str | bytes], subject: str = "Change things") -> None:
    for path, content in files.items():
        (repo / path).write_bytes(content.encode() if isinstance(content, str) else content)
    git(repo, "add", ".")
    git(repo, "commit", "--quiet", "--message", subject)


def pin(repo: Path) -> Repository:
    return Repository(repo.as_uri(), git(repo, "rev-parse", "HEAD"), "MIT", "python", "study")


def cases(repo: Path, count: int = 100) -> list[generate.Case]:
    return generate.cases(pin(repo), repo / ".git", count)


def text(words: str) -> str:
    """A line for each word: `_` is a blank one, and `...` a marker."""
    return "".join({"_": "", "...": MARKER}.get(word, word) + "\n" for word in words.split())


@pytest.mark.parametrize(
    ("style", "old", "new", "snippet", "tags"),
    [
        ("unique-line", "a b x _ x OLD x x c d", "a b x _ x NEW x x c d", "... b x _ x NEW x x c ...", []),
        ("unique-line", "a b x x OLD x x c d", "a b x x x x c d", "... b x x x x c ...", []),
        ("unique-line", "A x x b c d x x E", "F x x b c d x x G", "F x x b ... d x x G", ["at-edge"]),
        ("unique-line", "A x x b d x x E", "F x x b d x x G", "F x x b d x x G", ["at-edge"]),
        ("unique-line", "x x OLD x x c d", "x x NEW x x c d", "x x NEW x x c ...", ["context-to-edge"]),
        ("unique-run", "z x _ y y OLD y y z x", "z x _ y y NEW y y z x", "... x _ y y NEW y y z ...", []),
        ("unique-run", "a b x x x OLD x x x c d", "a b x x x NEW x x x c d", "... b x x x NEW x x x c ...", []),
    ],
)
def test_context_grows_until_the_old_file_has_it_once(repo, monkeypatch, style, old, new, snippet, tags):
    monkeypatch.setattr(generate, "STYLES", [style])
    commit(repo, {"a.py": text(old)})
    commit(repo, {"a.py": text(new)})
    [case] = cases(repo)
    assert (case["original"], case["snippet"], case["expected"]) == (text(old), text(snippet), text(new))
    assert case["tags"] == [style, *tags, pin(repo).name, ".py"]


def test_files_keep_their_bytes_and_snippets_are_plain(repo):
    commit(repo, {"a.py": "\ufeffa\r\nb\r\n"})
    commit(repo, {"a.py": "\ufeffa\r\nc"})
    [case] = cases(repo)
    assert (case["original"], case["snippet"], case["expected"]) == ("\ufeffa\r\nb\r\n", "a\nc\n", "\ufeffa\r\nc")
    assert "endings-change" in case["tags"]


@pytest.mark.parametrize(
    ("old", "new", "is_taken"),
    [
        ("a\nb\n", "a\n  b\n", True),
        ("a\n", "a\n# why\n", True),
        ("a\n" * 1999, "a\n" * 2000, True),
        ("a\n" * 2000, "a\n" * 2001, False),
        ("a\n" * 75, "b\n" * 75, True),
        ("a\n" * 75, "b\n" * 76, False),
        ("a\nb\n", "a\n\nb\n", False),
        (b"a\n", b"\xe9\n", False),
        (b"a\n", b"\0\n", False),
    ],
    ids=["spaces", "comment", "long", "too-long", "large", "too-large", "blank", "latin-1", "binary"],
)
def test_which_edits_are_taken(repo, old, new, is_taken):
    commit(repo, {"a.py": old})
    commit(repo, {"a.py": new})
    assert len(cases(repo)) == is_taken


def test_an_absent_blob_is_skipped(repo):
    for value in "123":
        commit(repo, {"a.py": f"{value}\n"})
    blob = git(repo, "rev-parse", "HEAD:a.py")
    (repo / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    assert [case["expected"] for case in cases(repo)] == ["2\n"]


@pytest.mark.parametrize("count", [9, 100])
def test_no_commit_path_or_other_language_takes_over(repo, count):
    names = ["a.py", "b.py", "c.md", "d.toml", "uv.lock", "package-lock.json"]
    for number in range(25):
        commit(repo, dict.fromkeys(names, f"{number}\n"), f"Count to {number}")
    found = cases(repo, count)
    paths = Counter(case["path"] for case in found)
    assert len(found) == min(count, 24)
    assert set(paths) <= set(names[:4]) and max(paths.values()) <= 8
    assert 3 * (paths["a.py"] + paths["b.py"]) >= 2 * len(found)
    assert max(Counter(case["expected"] for case in found).values()) == 2
    assert all(case["instruction"] in (None, f"Count to {case['expected'].strip()}") for case in found)
    assert found == cases(repo, count)


@pytest.mark.parametrize(
    ("path", "start"),
    [("a/b.go", "// "), ("a.lua", "-- "), ("a.md", "<!-- "), ("CMakeLists.txt", "# "), ("a.h.in", "// ")],
)
def test_markers_are_comments_of_the_file(path, start):
    assert marker_for(path).startswith(f"{start}... existing code ...")


def test_the_command_clones_once_and_stops_at_the_pin(repo, tmp_path, monkeypatch, capsys):
    commit(repo, {"a.py": "1\n"})
    commit(repo, {"a.py": "2\n"})
    repository, expected = pin(repo), cases(repo)
    commit(repo, {"a.py": "3\n"})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(command, "pinned", lambda split: [repository])
    monkeypatch.setattr(sys, "argv", ["commits", "study"])
    command.main()
    repo.rename(tmp_path / "gone")
    command.main()
    assert len(expected) == 1
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == expected * 2


@pytest.mark.parametrize("place", ["owner+name", "owner+name/repo"])
def test_given_clones_are_used_and_a_missing_one_is_named(repo, tmp_path, place):
    commit(repo, {"a.py": "1\n"})
    repository = replace(pin(repo), url=(tmp_path / "owner" / "name").as_uri())
    with pytest.raises(GitError, match="owner/name"):
        git_directory(repository, tmp_path)
    git(repo, "clone", "--bare", ".", str(tmp_path / place))
    assert git_directory(repository, tmp_path) == tmp_path / place


def test_pins_are_whole_and_in_one_split_each():
    repositories = [repository for split in SPLITS for repository in pinned(split)]
    assert len({repository.name for repository in repositories}) == len(repositories) > 0
    assert all(len(repository.commit) == 40 and repository.language in SUFFIXES for repository in repositories)


def test_the_study_split_has_every_language_with_a_grammar():
    languages = {repository.language for repository in pinned("study")}
    assert languages == {language.name for language in LANGUAGES if language.grammar}
