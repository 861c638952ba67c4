"""What an HTTP client is told when its request ends without a merge."""

import logging
from dataclasses import asdict
from typing import NamedTuple

from starlette.exceptions import HTTPException

from applier.errors import ApplyEditError, ModelError, Refused
from applier.serve.protocols import Json

_WIDEST = 200  # characters of a diff's line, in a message
_HOW_TO_PICK = (
    "Or send the same edit again, and add the tag of the reading that you mean to the instruction"
    " (or its id as `pick` to the request). An edit with several doubts needs a tag for each."
)
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    504: {"X-Should-Retry": "false"},  # or OpenAI's clients wait for the deadline three times
}
_log = logging.getLogger("applier")


class Rejected(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Failure(NamedTuple):
    status: int
    code: str
    message: str
    details: Json

    @property
    def headers(self) -> dict[str, str] | None:
        return _HEADERS.get(self.status)

    def for_relace(self) -> Json:
        """Never with `usage`: Continue ignores the status, and only the lack of it keeps it from emptying the file."""
        return {"error": self.message, "code": self.code, **self.details}

    def for_openai(self) -> Json:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": self.message, "type": kind, "code": self.code, "param": None, **self.details}}


def failure_of(error: Exception) -> Failure:
    match error:
        case Refused():
            details = {
                "snippet_line": error.snippet_line,
                "candidates": list(map(asdict, error.candidates)),
                "readings": list(map(asdict, error.readings)),
            }
            return Failure(422, str(error.reason), _with_readings(error), details)  # OpenAI's clients retry a 409
        case Rejected():
            return Failure(error.status, error.code, str(error), {})
        case HTTPException():
            return Failure(error.status_code, "no_route", "POST to /v1/chat/completions or /v1/code/apply", {})
        case ModelError():
            return Failure(503, "model_unavailable", str(error), {})
        case ApplyEditError():
            return Failure(400, "invalid_request", str(error), {})
    _log.error("a request failed", exc_info=error)
    return Failure(500, "internal_error", "internal error; the server's log has the traceback", {})


def _with_readings(refusal: Refused) -> str:
    """Most clients show their agent only the message."""
    shown = [f"[pick {own.id}]\n{_narrowed(own.diff)}" for own in refusal.readings]
    return "\n\n".join([f"{refusal} {_HOW_TO_PICK}", *shown]) if shown else str(refusal)


def _narrowed(diff: str) -> str:
    rows = diff.removesuffix("\n").split("\n")[2:]  # less the file's name, which is mostly a guess
    return "\n".join(row[:_WIDEST] + "…" * (len(row) > _WIDEST) for row in rows) or "(no change)"
