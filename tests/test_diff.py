import random
import subprocess

import pytest

from applier.diff import changes, unified_diff


def applied(repo, old, new, name="file.txt"):
    (repo / name).parent.mkdir(exist_ok=True)
    (repo / name).write_bytes(old.encode())
    subprocess.run(["git", "apply"], input=unified_diff(old, new, name).encode(), cwd=repo, check=True)
    return (repo / name).read_bytes().decode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n"),
        ("a\r\nb\n", "a\nb\r\n"),
        ("a\rb\r", "a\rc\r"),
        ("a\nb", "a\nc"),
        ("a\nb", "a\nb\n"),
        ("a\nb\n", "a\nb"),
        ("a\nb", "c\nb"),
        ("\ufeffa\nb\n", "\ufeffc\nb\n"),
        ("a\x0cb\u2028c\n", "a\x0cb\u2028d\n"),
        ("-- a\n", "++ b\n\\ c\n"),
        ("", "a\n"),
        ("a\n", ""),
    ],
)
def test_git_apply_makes_the_bytes(repo, old, new):
    assert applied(repo, old, new) == new


@pytest.mark.parametrize("name", ["a b.txt", "sub dir/a b ", "naïve.txt", 'a"b c', "a\tb", "a\nb", "a\\b", "a\x01b"])
def test_git_apply_finds_the_file(repo, name):
    assert applied(repo, "a\n", "b\n", name) == "b\n"


def test_random_edits(repo):
    chance, lines = random.Random(0), ["a\n", "b\n", "\n", "c\r\n", " \n", "-- d\n", "e"]
    for _ in range(150):
        old = chance.choices(lines, k=chance.randrange(50))
        new = list(old)
        for _ in range(chance.randint(1, 4)):
            start = chance.randint(0, len(new))
            new[start : start + chance.randrange(4)] = chance.choices(lines, k=chance.randrange(4))
        if "".join(old) != "".join(new):
            assert applied(repo, "".join(old), "".join(new)) == "".join(new)


def test_format():
    assert (
        unified_diff("a\nb\n", "a\nc\n", "f") == "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    )
    assert unified_diff("a\n", "a\n", "f") == ""


def test_a_small_change_in_a_repetitive_file_is_a_small_diff():
    old = ["a\n", "b\n"] * 2000
    new = [*old[:500], "x\n", *old[501:3500], "y\n", *old[3501:]]
    assert sum(line[0] in "+-" for line in unified_diff("".join(old), "".join(new), "f").splitlines()[3:]) == 4


@pytest.mark.parametrize("repeats", [False, True])
def test_changes_far_apart_in_a_long_file(repeats):
    before = [f"{number % 7 if repeats else number}\n" for number in range(12000)]
    after = ["first\n", *before[:7000], "middle\n", *before[7001:-1]]
    found = changes(before, after)
    rebuilt = list(before)
    for old_start, old_stop, start, stop in reversed(found):
        rebuilt[old_start:old_stop] = after[start:stop]
    assert (rebuilt, sum(b - a + d - c for a, b, c, d in found)) == (after, 4)
