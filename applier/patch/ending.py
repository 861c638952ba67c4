"""A diff whose last hunk is short of its counts was either cut off or miscounted."""

from typing import NamedTuple

from applier.patch.parts import cut_off
from applier.patch.placing import Hunk
from applier.patch.rows import leading_context, old_side
from applier.patch.target import Target
from applier.snippet.lines import Sign

_USUAL_CONTEXT = 3


class Ending(NamedTuple):
    owed: tuple[int, int] | None = None  # the old and new lines that the last hunk's counts promise, and it lacks
    is_open: bool = False  # nothing follows it, not even a fence
    is_unended: bool = False  # nor a newline

    def check_by_shape(self, hunks: list[Hunk], target: Target, *, has_ids: bool) -> None:
        last = hunks[-1].rows
        if self.owed and self.is_open and (self.is_unended or not _looks_whole(hunks, self.owed, target, has_ids)):
            self._refuse(last[-1].number)
        if self.is_unended and has_ids and last[-1].sign is not Sign.ADD and not target.exact_places(old_side(last)):
            self._refuse(last[-1].number)

    def check_by_ids(self, number: int, *, gives_gits_result: bool) -> None:
        """Of a diff that git wrote for this very file. git does not miscount, but its counts may have been spoilt."""
        old, new = self.owed or (0, 0)
        lacks_context = self.is_open and 0 < old == new <= _USUAL_CONTEXT
        if lacks_context or (not gives_gits_result and (self.owed or self.is_unended)):
            self._refuse(number)

    def _refuse(self, number: int) -> None:
        if not self.owed:
            raise cut_off("the diff stops inside a line", number)
        raise cut_off(f"the hunk lacks {self.owed[0]} old and {self.owed[1]} new lines of its header's count", number)


def _looks_whole(hunks: list[Hunk], owed: tuple[int, int], target: Target, has_ids: bool) -> bool:
    """It ends in context, and in the usual amount if all else about it is right."""
    *earlier, last = hunks
    old = old_side(last.rows)
    above, below = (len(leading_context(rows)) for rows in (last.rows, last.rows[::-1]))
    places = target.places(old)
    ends_file = len(target.lines) - len(old) in places
    if above == len(last.rows):
        return False
    if ends_file and owed[0]:
        return True  # the file has no more lines to count
    following = [target.lines[at + len(old) : at + len(old) + owed[0]] for at in places]
    if not has_ids and owed[0] == owed[1] and any(len(own) == owed[0] and not any(own) for own in following):
        return True  # blank lines of context were stripped off its end
    if above and not min(owed) and not ends_file:
        return True  # a hunk that was cut off would lack its closing context too
    is_careful = last.start in places and all(own.is_counted for own in earlier)
    is_usual = above == _USUAL_CONTEXT or (not last.start and below + owed[0] == _USUAL_CONTEXT)
    return below > 0 and not (is_careful and ((is_usual and below < _USUAL_CONTEXT) or bool(earlier)))
