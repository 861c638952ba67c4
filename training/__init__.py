r"""The recipe for the adapter that ships in the package. It needs the `train` extra and an NVIDIA GPU.

    for split in study train; do
      python -m bench.commits $split --careless --takes 4 --per-repository 5000 --per-path 60
    done > commits.jsonl
    python -m bench.real > real.jsonl
    python -m training.examples commits.jsonl --folds 0 1 2 3 > examples.jsonl
    python -m training.examples training/cases --takes 6 >> examples.jsonl
    python -m training.examples real.jsonl --folds 0 --takes 12 --times 1.5 >> examples.jsonl
    python -m training.train examples.jsonl adapter --resume applier/model/weights --minutes 15 --learning-rate 1e-3

The examples take about six processor hours. The shipped adapter had its own draw of them, and went on from one that had
seen 165 million tokens of such examples. Training stops by the clock, so a new run is not bit-identical. Then fit how
much the model's opinion counts, on edits that it has not seen (the shipped weights had 1,300):

    grep -v '"stray-quotes"' real.jsonl > plain.jsonl
    python -m training.fit.opinion --real plain.jsonl --generated commits.jsonl \
      --answers answers.jsonl --model ./adapter

The export has a `probe.json` of PyTorch's logits, to which tests/model/test_adapter.py holds the shipped adapter on
MLX. docs/model.md describes the data.
"""
