"""Real mlx-lm models that are small enough to check by brute force."""

import json
import math

import mlx.core as mx
from mlx.utils import tree_flatten, tree_map
from mlx_lm.generate import generate_step
from mlx_lm.models import gemma3_text, llama, qwen3_5
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from applier import SearchRequest, Stats
from applier.model.cache import Cache

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOCABULARY = 32
WINDOW = 8
PROMPT = [3, 14, 15, 9, 26, 5, 3, 5, 8, 9, 7, 9, 3]  # longer than the window
END = 256  # of the byte tokenizer
CHAT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n"
)

_SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "rms_norm_eps": 1e-6,
    "tie_word_embeddings": False,
}
_LINEAR = {
    "linear_num_value_heads": 2,
    "linear_num_key_heads": 1,
    "linear_key_head_dim": 32,
    "linear_value_head_dim": 32,
    "full_attention_interval": 2,
}


def random_model(kind, vocabulary=VOCABULARY, **shape):
    mx.random.seed(1)
    config = {**_SHAPE, "vocab_size": vocabulary, **shape}
    module, own = {
        "plain": (llama, {"model_type": "llama"}),
        "sliding": (gemma3_text, {"model_type": "gemma3_text", "sliding_window": WINDOW, "sliding_window_pattern": 2}),
        "hybrid": (qwen3_5, {"model_type": "qwen3_5", "text_config": config | _LINEAR}),
    }[kind]
    model = module.Model(module.ModelArgs.from_dict(config | own))
    # Larger weights make the output depend on the whole history, so that a stale cache shows.
    model.update(tree_map(lambda weight: weight * 3 if weight.ndim == 2 else weight, model.parameters()))
    model.eval()
    mx.eval(model.parameters())
    return model


def _chain_shape(size):
    return {"hidden_size": size, "vocab_size": size, "num_hidden_layers": 1}


def chain_model(table, size=VOCABULARY):
    """A llama whose weights are set so that `table[token][following]` is the probability of `following`."""
    model = llama.Model(llama.ModelArgs.from_dict({**_SHAPE, **_chain_shape(size), "model_type": "llama"}))
    layer = model.layers[0]
    for projection in (layer.self_attn.o_proj, layer.mlp.down_proj):
        projection.weight = mx.zeros_like(projection.weight)
    model.model.embed_tokens.weight = mx.eye(size) * size**0.5
    rows = [[math.log(table.get(token, {}).get(following, 1e-9)) for following in range(size)] for token in range(size)]
    model.lm_head.weight = mx.array(rows).T / size**0.5
    return model


def byte_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({char: index for index, char in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|im_end|>", "<|im_start|>"])
    return tokenizer


def save_model(folder, *, chain=None, chat=CHAT, config=None, tokenizer_config=None):
    """`chain` is a table by characters, in which "" ends the answer. Without one, the model is random."""
    tokenizer, size = byte_tokenizer(), END + 2
    shape = {**_SHAPE, "vocab_size": size, "model_type": "llama", "eos_token_id": END, "max_position_embeddings": 2048}
    if chain:

        def token(char):
            return tokenizer.encode(char).ids[0] if char else END

        table = {token(char): {token(after): p for after, p in row.items()} for char, row in chain.items()}
        model, shape = chain_model(table, size), shape | _chain_shape(size)
    else:
        model = random_model("plain", size)
    folder.mkdir(exist_ok=True)
    mx.save_safetensors(str(folder / "model.safetensors"), dict(tree_flatten(model.parameters())))
    tokenizer.save(str(folder / "tokenizer.json"))
    own = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|im_end|>", "chat_template": chat}
    (folder / "tokenizer_config.json").write_text(json.dumps(own | (tokenizer_config or {})))
    (folder / "config.json").write_text(json.dumps(shape | (config or {})))
    return folder


def fresh(model, tokens):
    """Log probabilities at every position, from one pass with no cache."""
    logits = model(mx.array([list(tokens)]))[0]
    return logits - mx.logsumexp(logits, axis=-1, keepdims=True)


def log_probability(model, prompt, tokens):
    rows = fresh(model, [*prompt, *tokens])[len(prompt) - 1 :].tolist()
    return sum(row[token] for row, token in zip(rows, tokens))


def greedy(model, prompt, count):
    """By mlx-lm's own loop, on the model's own kind of cache."""
    return [token for token, _ in generate_step(mx.array(prompt), model, max_tokens=count)]


def request_for(model, *, prompt=PROMPT, stop=(), max_tokens=40, **more):
    return SearchRequest(
        cache=Cache(model), prompt=prompt, stop_tokens=frozenset(stop), max_tokens=max_tokens, stats=Stats(), **more
    )
