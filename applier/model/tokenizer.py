"""Loads a model's tokenizer, so that training, MLX and llama.cpp all see the same tokens."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer


def load_tokenizer(folder: Path) -> Any:
    """A Hugging Face tokenizer that encodes as the folder's tokenizer.json says, if there is one."""
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    file = folder / "tokenizer.json"
    if file.is_file() and hasattr(tokenizer, "backend_tokenizer"):
        # transformers rebuilds the steps from the tokenizer's class, and so drops some, such as splitting digits.
        exact = Tokenizer.from_file(str(file))
        added = [token for _, token in sorted(tokenizer.added_tokens_decoder.items())]
        exact.add_tokens([token for token in added if exact.token_to_id(token.content) is None])  # from the config
        tokenizer._tokenizer = exact
    return tokenizer
