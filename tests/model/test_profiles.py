import pytest

from applier import InputError
from applier.model.profiles import PROFILES, Profile, find_profile

USER = 'user = "{code}{edit}"\n'


@pytest.mark.parametrize(
    ("choice", "model", "name"),
    [
        (None, "Kortix/FastApply-1.5B-v1.0", "fastapply"),
        (None, "aiXcoder/aiXapply-4B-SFT", "aixapply"),
        (None, "models/Osmosis-Apply-1.7B", "osmosis-apply"),
        (None, "some/model", "generic"),
        ("generic", "Kortix/FastApply-1.5B-v1.0", "generic"),
    ],
)
def test_built_in_profiles(choice, model, name):
    assert find_profile(choice, model) is PROFILES[name]


def test_a_profile_file(tmp_path):
    file = tmp_path / "own.toml"
    file.write_text(USER + 'version = 1\nstop = ["<e>"]\nchat = false\nmargin = 1\n')
    assert find_profile(str(file), "any") == Profile(user="{code}{edit}", stop=("<e>",), chat=False, margin=1.0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read the profile .* .built in: .*generic"),
        ("user =", "not valid TOML"),
        ('user = "{code}"', "needs a `user` message"),
        (USER + "colour = 1", "mistyped key: colour"),
        (USER + 'trust = "high"', "mistyped key: trust"),
        (USER + "trust = -1", "0 or more"),
        (USER + "margin = nan", "finite"),
        (USER + "version = 2", "newer apply-edit"),
    ],
)
def test_a_bad_profile_file(tmp_path, text, message):
    if text:
        (tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        find_profile(str(tmp_path / "own.toml"), "any")
