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
