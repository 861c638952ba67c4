"""One file's blocks of code, as the text of a new file or as snippets."""

import re
from dataclasses import dataclass, field
from functools import partial

from applier.errors import Reason, Refused
from applier.notebook.wording import heading_for
from applier.reply.blocks import Block
from applier.snippet import names
from applier.snippet.fences import fenced
from applier.snippet.lines import Line
from applier.snippet.markers import telling
from applier.snippet.unwrap import BECOMES
from applier.syntax.languages import is_notebook
from applier.worktree.newfile import NAME_FROM_ROOT


@dataclass
class FileEdit:
    name: str
    blocks: list[Block] = field(default_factory=list)
    is_piped: bool = False  # the reply may have lost letters in a pipe, and so may each block

    def as_edits(self, text: str) -> list[str]:
        if not text.strip() and not any(line.is_filled for block in self.blocks for line in block.lines):
            return []  # an empty file, made already
        snippets = self._for_cells(text) if is_notebook(self.name) else self._snippets(text, self.blocks)
        return (
            [re.sub(r"\r?\n", "\r\n", own.removesuffix("\n") + "\n") for own in snippets] if self.is_piped else snippets
        )

    def _for_cells(self, text: str) -> list[str]:
        """Each block is an edit of its own, and the words before it may make it a new cell."""
        if any(map(joining, self.blocks)):
            return self._snippets(text, self.blocks)
        headings = [heading_for(block.lead, block.texts) for block in self.blocks]
        return [
            fenced([[Line(heading, block.number)] * bool(heading and block.lines) + block.lines])
            for heading, block in zip((own or "" for own in headings), self.blocks)
        ]

    def as_new(self) -> tuple[str, list[str]]:
        """The first block is the file, less the comment that only names it."""
        block, texts = self.blocks[0], self.blocks[0].texts
        if block.is_signed and any(line.text[:1] not in ("", "+") for line in block.lines):
            problem = f"{self.name} does not exist, so a diff cannot edit it"
            raise Refused(Reason.WRONG_FILE, problem, remedy=NAME_FROM_ROOT, snippet_line=block.number)
        at = int(bool(texts) and texts[0].startswith(("#!", "<?")))
        is_own = partial(names.ends_in, self.name)
        if block.is_code and at < len(texts) and is_own(names.in_comment(texts[at], is_own) or ""):
            del texts[at : at + 1 + (at == 0 and not "".join(texts[1:2]).strip())]
        text = "".join(f"{text}\n" for text in texts)
        return text, self._snippets(text, self.blocks[1:])

    @staticmethod
    def _snippets(text: str, blocks: list[Block]) -> list[str]:
        """Blocks are hunks of one snippet, unless their forms differ or a later one quotes what an earlier one adds."""
        groups: list[list[Block]] = []
        known, added = telling(text.split("\n")), set[str]()
        for block in blocks:
            own = telling(block.texts) - known
            last = groups[-1][-1] if groups else None
            # Each needs a line for its fence.
            fits = last and last.lines and block.lines and block.lines[0].number - last.lines[-1].number > 2
            if last and fits and last.is_signed == block.is_signed and own.isdisjoint(added):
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
