"""One file's blocks of a reply, as the text of a new file or as snippets."""

from dataclasses import dataclass, field
from functools import partial

from applier.errors import Reason, Refused
from applier.reply.blocks import Block
from applier.snippet import markers, names
from applier.snippet.fences import fenced
from applier.snippet.lines import Line
from applier.snippet.signs import DIVIDER, REPLACE
from applier.snippet.unwrap import BECOMES
from applier.syntax.tokens import WORD


@dataclass
class FileEdit:
    name: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def creates(self) -> bool:
        return self.blocks[0].creates

    def whole_text(self) -> str:
        """The first block as a new file, less the comment that only names it."""
        block = self.blocks[0]
        texts = [line.text + "\r" * (line.has_cr and block.creates) for line in block.lines]
        if block.form == "diff" and not block.creates:
            texts = [text for text in texts if not text.startswith("@@")]
            if any(text[:1] not in ("", "+") for text in texts):
                raise self._missing("a diff")
            texts = [text[1:] for text in texts]
        elif block.form == "search":
            if len(texts) < 3 or not DIVIDER.match(texts[1]) or not REPLACE.match(texts[-1]):
                raise self._missing("a SEARCH block")
            texts = texts[2:-1]
        elif block.form == "code":
            at = int(bool(texts) and texts[0].startswith(("#!", "<?")))
            is_own = partial(names.ends_in, self.name)
            if at < len(texts) and is_own(names.in_comment(texts[at], is_own) or ""):
                del texts[at : at + 1 + (at == 0 and not "".join(texts[1:2]).strip())]
        text = "".join(f"{text}\n" for text in texts)
        return text if block.ends_line else text.removesuffix("\n")

    def _missing(self, form: str) -> Refused:
        problem = f"{self.name} does not exist, so {form} cannot edit it"
        remedy = "Name the file by its path from the worktree's root"
        return Refused(Reason.WRONG_FILE, problem, remedy=remedy, snippet_line=self.blocks[0].number)

    def snippets(self, text: str, *, skip: int = 0) -> list[str]:
        """Blocks are hunks of one snippet, unless their forms differ or a later one quotes what an earlier one adds."""
        groups: list[list[Block]] = []
        known, added = telling(text.split("\n")), set[str]()
        for block in self.blocks[skip:]:
            own = telling([line.text[block.form == "diff" :] for line in block.lines]) - known
            last = groups[-1][-1] if groups else None
            # Each needs a line for its fence. Pairs of SEARCH and REPLACE apply one after another by definition.
            fits = last and last.lines and block.lines and block.lines[0].number - last.lines[-1].number > 2
            if last and fits and last.form == block.form != "search" and own.isdisjoint(added):
                groups[-1].append(block)
            else:
                groups.append([block])
                known, added = known | added, set()
            added |= own - known
        return [
            fenced([block.lines for block in group], [line for block in group[1:] for line in joining(block)])
            for group in groups
        ]


def joining(block: Block) -> list[Line]:
    """The words between two blocks that make the second a replacement for the first."""
    words = " ".join(line.text for line in block.prose)
    return [block.prose[0]._replace(text=words)] if block.prose and BECOMES.fullmatch(words) else []


def telling(texts: list[str]) -> set[str]:
    """Lines that would not be in two blocks by chance."""
    return {text.strip() for text in texts if len(WORD.findall(text)) > 1 and markers.comment_body(text) is None}
