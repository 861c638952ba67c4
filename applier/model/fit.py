"""Whether a region fits the model's context. One that is far too long is refused before the model is loaded."""

import contextlib
from typing import TYPE_CHECKING, Any

from applier.errors import ModelError, Reason, Refused
from applier.model.hub import model_folder
from applier.text import valid_unicode

if TYPE_CHECKING:
    from applier.model.task import Task

_SURELY_FITS = 8192  # characters; a region this short is not worth a look before the load
_LONGEST_TOKEN = 16  # characters, but for runs of spaces; no more of a text than this many a token is counted


def context_of(config: dict[str, Any]) -> int:
    return int(config.get("text_config", config).get("max_position_embeddings", 8192))


def check_fits(tokens: int, context: int) -> None:
    if tokens > context:
        problem = f"the region needs at least {tokens} tokens, and the model's context is {context}"
        raise Refused(Reason.LIMIT, problem, remedy="Send a smaller edit, or more context so that no model is needed")


def check_before_loading(task: "Task", model: str) -> None:
    """By the tokenizer alone, and by less than the searcher will count: the code, the edit and the shortest answer."""
    texts = [task.code, task.edit, min((text for text, _ in task.readings), key=len, default="")]
    if sum(map(len, texts)) < _SURELY_FITS:
        return
    import json

    with contextlib.suppress(ModelError, ImportError, OSError, ValueError):  # the load will say what is wrong
        from tokenizers import Tokenizer

        folder = model_folder(model, download=False)
        context = context_of(json.loads((folder / "config.json").read_bytes()))
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        starts = (valid_unicode(text[: context * _LONGEST_TOKEN]) for text in texts)
        check_fits(sum(len(tokenizer.encode(text, add_special_tokens=False)) for text in starts), context)
