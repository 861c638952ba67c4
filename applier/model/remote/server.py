"""Has a server write regions, and learns from its refusals what it wants a request to be."""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from applier.errors import ModelError
from applier.model.profiles import Profile
from applier.model.remote.deadline import Deadline, timeout
from applier.model.remote.request import NO_PENALTIES, fewest_prompt_tokens, most_tokens, request_for
from applier.model.remote.response import Completion, read_answer, read_completion
from applier.model.remote.transport import Rejected, Transport
from applier.model.stats import Stats
from applier.model.task import Answer, Task
from applier.patterns import lazy

_OVERFLOW = lazy(r"(?i)context[ _](length|size|window)|maximum model length")
_UNKNOWN = lazy(r"(?i)unrecogni[sz]ed|unknown|unsupported|not (supported|permitted|allowed)")
_OPTIONAL = (*NO_PENALTIES, "chat_template_kwargs", "grammar", "top_logprobs", "logprobs")
_MORE_CONTEXT = "give the server a longer context, or send a smaller edit"


class Server:
    def __init__(self, url: str, model: str | None, profile: Profile, *, guide: bool) -> None:
        self._transport, self._timeout = Transport(url), timeout()
        self._model, self._profile, self._guide = model, profile, guide
        # Laid over each request; None leaves a field out. No name is sent until one is asked for: mlx_lm.server
        # answers to the name that it lists without its adapter.
        self._dialect: dict[str, Any] = {"model": model}

    def check(self) -> str:
        """The name of the model, if the server answers."""
        deadline = Deadline(self._timeout)
        (names,) = deadline.run([partial(self._names, deadline)])
        return self._model or (self._transport.shown(names[0]) if len(names) == 1 else "the server's default model")

    def write(
        self,
        tasks: Sequence[Task],
        stats: Stats,
        max_tokens: int | None = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> list[Answer]:
        """A greedy answer to each task. `on_progress` gets the number of tokens so far."""
        deadline, started, before = Deadline(self._timeout), time.perf_counter(), stats.generated_tokens

        def count(result: tuple[Answer, Completion]) -> None:
            stats.strategy = "server"
            stats.prompt_tokens += result[1].prompt_tokens
            stats.generated_tokens += result[1].generated_tokens
            if on_progress:
                on_progress(stats.generated_tokens - before)

        try:
            results = deadline.run([partial(self._answer, task, max_tokens, deadline) for task in tasks], count)
        finally:
            stats.decode_seconds += time.perf_counter() - started
        return [answer for answer, _ in results]

    def _answer(self, task: Task, max_tokens: int | None, deadline: Deadline) -> tuple[Answer, Completion]:
        completion = read_completion(self._complete(task, max_tokens, deadline), chat=self._profile.chat)
        if completion is None:
            raise self._transport.unexpected()
        read = completion.prompt_tokens
        # Ollama cuts a prompt to its context or to half of it, give or take a few tokens, and only logs that.
        if 0 < read < fewest_prompt_tokens(task) or (completion.from_ollama and read > 2000 and (read + 1) % 2048 < 6):
            raise self._error(f"cut the prompt to {read} tokens", _MORE_CONTEXT)
        answer = read_answer(completion, task, self._profile)
        if answer is None:
            reason = self._transport.shown(completion.finish_reason)
            remedy = "raise --max-tokens or the server's context" if reason == "length" else "see the server's log"
            raise self._error(f"cut its answer short ({reason})", remedy)
        return answer, completion

    def _complete(self, task: Task, max_tokens: int | None, deadline: Deadline) -> Any:
        route = "chat/completions" if self._profile.chat else "completions"
        request, most = request_for(task, self._profile, guide=self._guide), most_tokens(task, self._profile)
        # vLLM wants room for all of the limit, and most answers need a quarter of ours.
        limits = [max_tokens] if max_tokens else [most, most // 2, most // 4]
        while True:
            fields = request | self._dialect.copy() | {"max_tokens": limits[0]}
            body = {name: value for name, value in fields.items() if value is not None}
            try:
                return self._transport.call(route, body, deadline)
            except Rejected as error:
                is_bad_request = error.status in (400, 404, 413, 422)
                if _OVERFLOW.search(error.said):
                    if not (is_bad_request and (limits := limits[1:])):
                        raise self._error("has too short a context for the region", _MORE_CONTEXT) from None
                elif is_bad_request and (change := self._change(body, error.said, deadline)):
                    self._dialect.update(change)
                else:
                    raise

    def _change(self, body: dict[str, Any], said: str, deadline: Deadline) -> dict[str, Any]:
        """What the server asks for. No change can be asked for twice, so the tries come to an end."""
        words = set(re.findall(r"\w+", said.lower()))
        if "logprobs" in words and type(body.get("logprobs")) is int:
            return {"logprobs": True}
        if _UNKNOWN.search(said) and (unknown := [name for name in _OPTIONAL if name in words and name in body]):
            return dict.fromkeys(unknown + ["top_logprobs"] * ("logprobs" in unknown))
        if "model" in words and "model" not in body:
            names = self._names(deadline)
            if len(names) != 1:
                listed = self._transport.shown(", ".join(names)) or "none"
                raise self._error(f"needs a model's name (it lists {listed})", "name one with --model")
            return {"model": names[0]}
        return {}

    def _names(self, deadline: Deadline) -> list[str]:
        listing = self._transport.call("models", None, deadline)
        try:
            return [str(model["id"]) for model in listing["data"] or ()]
        except (LookupError, TypeError):
            raise self._transport.unexpected() from None

    def _error(self, problem: str, remedy: str) -> ModelError:
        return ModelError(self._transport.message(problem, remedy))
