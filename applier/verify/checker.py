"""The five points of the promise, for a snippet."""

from applier.errors import Reason, Refused
from applier.snippet.read import Snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify import requests, rows, warrants
from applier.verify.comparison import Comparison


class Checker:
    def __init__(self, source: Source, snippet: Snippet, syntax: SyntaxCheck) -> None:
        self.source, self.snippet, self.syntax = source, snippet, syntax

    def checked(self, text: str) -> str:
        if refusal := self.violation(text):
            raise refusal
        return text

    def violation(self, text: str) -> Refused | None:
        seen = Comparison(self.source, self.snippet, text)
        checks = (rows.invented, rows.missing, rows.misplaced, rows.elided, warrants.unwarranted)
        refusal = next(filter(None, (check(seen) for check in checks)), None)
        return refusal or self._broken(text) or requests.left_undone(seen)

    def _broken(self, text: str) -> Refused | None:
        if (line := self.syntax.new_error(text)) is None:
            return None
        problem = f"the merge would leave a syntax error at line {line} of the result"
        return Refused(Reason.SYNTAX, problem, remedy="Send the hunks one at a time")
