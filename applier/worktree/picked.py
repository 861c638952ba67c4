"""Tells whether one of a command's picks was for a given file."""

from applier.choices import Picks


class FilePicks(Picks):
    def __init__(self, picks: Picks) -> None:
        super().__init__(())
        self._all, self.was_met = picks, False

    def meets(self, original: str, result: str) -> bool:
        is_met = self._all.meets(original, result)
        self.was_met |= is_met
        return is_met
