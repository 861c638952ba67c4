"""The public `merge` with no model, as the tests of the reading rules call it."""

import pytest

import applier


def merged(path: str, original: str, snippet: str, instruction: str | None = None) -> str:
    return applier.merge(original, snippet, path=path, instruction=instruction, engine="structure").text


def refusal(path: str, original: str, snippet: str, instruction: str | None = None) -> applier.Refused:
    with pytest.raises(applier.Refused) as caught:
        print(merged(path, original, snippet, instruction))  # shown if it is not refused
    return caught.value


def resent(path: str, result: str, snippet: str, instruction: str | None = None) -> str:
    """The file after the same edit is sent again. A refusal leaves it as it was."""
    try:
        return merged(path, result, snippet, instruction)
    except applier.Refused:
        return result


def fault(reason: str) -> pytest.MarkDecorator:
    """The test holds the right value, which the merge does not give yet."""
    return pytest.mark.xfail(strict=True, reason=reason)


def names(table: dict[str, object], faults: dict[str, str]) -> list[object]:
    """The keys of a table of examples as parameters, with the known faults marked."""
    assert faults.keys() <= table.keys()
    return [pytest.param(name, marks=[fault(faults[name])] if name in faults else []) for name in table]
