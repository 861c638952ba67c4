"""The rows that need a model: the decoder alone, and the product."""

from collections.abc import Iterator, Sequence
from statistics import median, quantiles

from applier import DecodeOptions, Decoder, Refused, Stats
from applier.merge import Policy, merged_text
from applier.model.decoder import load
from applier.model.profiles import find_profile
from applier.model.prompt import Prompter
from applier.syntax.tokens import forget_lines
from bench.casefiles import Case
from bench.speed.rows import Row, Tally
from bench.speed.workload import Workload, merges_alone

PRODUCT = "the product, --engine model"


class ModelBench:
    def __init__(self, workload: Workload, model: str, *, files: int, on_gpu: bool) -> None:
        self._workload, self._model, self._on_gpu = workload, model, on_gpu
        self._runtime = load(model)
        self._prompter = Prompter(self._runtime.tokenizer, find_profile(None, model), self._runtime.stop_tokens)
        by_length = sorted(workload.medium, key=lambda case: len(case["original"]))
        self._files = [by_length[(2 * index + 1) * len(by_length) // (2 * files)] for index in range(files)]
        # A GPU is slow once for each shape, so it is warmed on other files of every length. A CPU needs little.
        others = [case for case in by_length if case not in self._files]
        short = workload.short[0] | {"original": "a = 1\n", "snippet": "a = 2\n", "expected": "a = 2\n"}
        self._warming = [*others[::12], others[-1]] if on_gpu else [short]
        self.tallies: dict[str, dict[str, Tally]] = {}

    def decoders(self, *, large: bool = False) -> Iterator[Row]:
        from bench.speed import decoders
        from bench.speed.decoders import GREEDY, OURS, PERFECT, QUANTIZED, REFERENCE

        runtime = decoders.with_large_model(self._runtime) if large else self._runtime
        contest, label = decoders.Contest(runtime, self._prompter), "1.5B" if large else "whole files"
        own = {name: Tally() for name in (GREEDY, REFERENCE, OURS, PERFECT, *[QUANTIZED] * large)}
        self.tallies["1.5B, random weights" if large else self._model] = own
        for name in own:
            for case in self._warming[: 1 if name == GREEDY else None]:
                contest.decode(name, case, Tally())
        for index, case in enumerate(self._files):  # file by file, since a shared machine's speed drifts
            for name, tally in own.items():
                # Greedy can take minutes for a file, so it is timed, and compared, on the shortest few.
                if name != GREEDY or index < (3 if self._on_gpu else 1):
                    contest.decode(name, case, tally)
        ours, on_gpu = own[OURS], self._on_gpu
        greedy = own[GREEDY].total / sum(ours.seconds[: len(own[GREEDY].seconds)])
        yield Row(f"{label}: plain greedy / ours", greedy, "x", least=20 if on_gpu else None)
        yield Row(f"{label}: reference / ours", own[REFERENCE].total / ours.total, "x", least=3 if on_gpu else 1.2)
        yield Row(f"{label}: ours / perfect draft", ours.total / own[PERFECT].total, "x", None if on_gpu else 1.5)
        yield _outside_the_model(label, ours)

    def product(self) -> Iterator[Row]:
        from bench.speed.decoders import REFERENCE

        decoder, workload = Decoder(DecodeOptions(model=self._model)), self._workload
        decoder.warm_up()
        self._merged(
            decoder, [case for case in workload.medium if case not in self._files][: 30 if self._on_gpu else 1]
        )
        if own := self.tallies.get(self._model):
            own[PRODUCT] = self._merged(decoder, self._files)
            yield Row("100-350 lines: reference / product", own[REFERENCE].total / own[PRODUCT].total, "x", least=5)
        long = self._merged(decoder, workload.long[:: 1 if self._on_gpu else 5])
        detail = f"median of {len(long.seconds)}; nine in ten within {quantiles(long.seconds, n=10)[-1] * 1000:.0f} ms"
        yield Row(
            "product, 1,000 lines", median(long.seconds) * 1000, "ms", 100 if self._on_gpu else None, detail=detail
        )
        yield _outside_the_model("product", long)
        pairs = [
            (case, padded) for case in workload.short[:6] if merges_alone(padded := workload.lengthened(case, 1000))
        ]
        sides = list(zip(*pairs))  # not pair by pair, or one would reuse the other's prompt
        shorter, longer, longer_again, shorter_again = (self._merged(decoder, sides[side]) for side in (0, 1, 1, 0))
        detail = f"{len(pairs)} edits; {longer.prompt_tokens} / {shorter.prompt_tokens} prompt tokens"
        ratio = (longer.total + longer_again.total) / (shorter.total + shorter_again.total)
        yield Row("product, one edit in 1,000 lines / in 100", ratio, "x", None if self._on_gpu else 1.1, detail=detail)

    def _merged(self, decoder: Decoder, cases: Sequence[Case]) -> Tally:
        """Not forced. A refusal costs its time too."""
        tally = Tally()
        for case in cases:
            forget_lines()
            stats, original, snippet = Stats(), case["original"], case["snippet"]
            try:
                text = merged_text(
                    original, snippet, case["path"], case["instruction"], Policy(decoder, "model"), stats
                ).text
            except Refused:
                text = None
            if text != case["expected"]:
                print(f"({'refused' if text is None else 'merged wrongly'}: {case['id']})")
            tally.seconds.append(stats.seconds)
            tally.file_tokens += len(self._prompter.answer(case["expected"]))
            tally.prompt_tokens += stats.prompt_tokens
            tally.decoded_tokens += max(stats.drafted + stats.forward_passes, stats.generated_tokens)
            tally.passes += stats.forward_passes
            tally.decoding_seconds += stats.prompt_seconds + stats.decode_seconds
            tally.model_seconds += stats.model_seconds
        return tally


def _outside_the_model(label: str, tally: Tally) -> Row:
    share = 100 * (1 - tally.model_seconds / tally.decoding_seconds)
    return Row(f"{label}: decoding time outside the model", share, "%", 10)
