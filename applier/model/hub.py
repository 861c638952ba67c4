"""Where a model's files are. The network is used only for one that is not cached."""

import contextlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from applier.errors import ModelError, ModelMissing

DEFAULT_MODEL = "apply-edit-135m"  # the base model with the adapter that ships in this package
BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REVISIONS = {BASE_MODEL: "12fd25f77366fa6b3b4b768ec3050bf629380bac"}
# No `*.py`: a model's own code is never fetched or run.
_FILES = ["*.json", "model*.safetensors", "tokenizer.model", "*.tiktoken", "merges.txt", "*.jinja"]
_HUB_NAME = re.compile(r"\w[\w.-]*(/(?!\.+(/|$))[\w.-]+)+")  # owner/name, then any subfolders; never `..`


def adapter_folder(name: str) -> Path | None:
    """The LoRA adapter for the base model that this name stands for, if it stands for one."""
    folder = Path(__file__).parent / "weights" if name == DEFAULT_MODEL else Path(name).expanduser()
    return folder if (folder / "adapter_config.json").is_file() and not (folder / "config.json").is_file() else None


def model_folder(name: str, *, download: bool = True) -> Path:
    name = BASE_MODEL if adapter_folder(name) else name
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise ModelError(f"{name} is not a model's folder: it has no config.json")
        return folder
    # A mistyped path must not be sent to the hub as a name.
    if not _HUB_NAME.fullmatch(name) or Path(folder.parts[0]).is_dir():
        raise ModelError(f"the model folder {name} does not exist")
    cached = _cached(name)
    if cached and _is_complete(cached):
        return cached
    if not download:
        raise ModelMissing(f"the model {name} is not on this machine; run `{_pull_command(name)}`")
    for file in _damaged(cached) if cached else ():
        with contextlib.suppress(OSError):  # the hub trusts any file that is there, and the cache's are links
            file.resolve().unlink()
            file.unlink()
    return _download(name)


def _pull_command(name: str) -> str:
    return "apply-edit pull" if name == BASE_MODEL else f"apply-edit pull --model {name}"


def _split(name: str) -> tuple[str, str]:
    """The repository, and what the paths of the model's files start with there."""
    owner, repository, *folders = name.split("/")
    return f"{owner}/{repository}", "".join(f"{folder}/" for folder in folders)


def _cached(name: str) -> Path | None:
    try:
        from huggingface_hub import try_to_load_from_cache
    except ImportError as error:  # it comes with mlx-lm
        from applier.model.devices.device import mlx_missing

        raise mlx_missing(f"models cannot be fetched here ({error})") from error

    repository, prefix = _split(name)
    config = try_to_load_from_cache(repository, f"{prefix}config.json", revision=_REVISIONS.get(repository))
    return Path(config).parent if isinstance(config, str) else None


def _is_complete(folder: Path) -> bool:
    """An interrupted download leaves some of the files."""
    import json

    if _damaged(folder):
        return False
    index = folder / "model.safetensors.index.json"
    weights = set(json.loads(index.read_bytes())["weight_map"].values()) if index.is_file() else {"model.safetensors"}
    has_tokenizer = any((folder / file).is_file() for file in ("tokenizer.json", "tokenizer.model"))
    return has_tokenizer and all((folder / file).is_file() for file in (*weights, "tokenizer_config.json"))


def _damaged(folder: Path) -> list[Path]:
    """Files that a crash or a full disk has cut short."""
    return [file for file in folder.iterdir() if file.suffix in (".json", ".safetensors") and not _is_whole(file)]


def _is_whole(file: Path) -> bool:
    import json

    try:
        with file.open("rb") as opened:
            size = file.stat().st_size
            if file.suffix == ".json":  # parsing a tokenizer would slow every start; only its end is at the margin
                data = opened.read()
                return data.rstrip().endswith((b"\n}", b"\n]")) or json.loads(data) is not None
            header = opened.read(min(int.from_bytes(opened.read(8), "little"), size))
            ends = (tensor["data_offsets"][1] for name, tensor in json.loads(header).items() if name != "__metadata__")
            return bool(size == 8 + len(header) + max(ends, default=0))
    except (OSError, ValueError, LookupError):
        return False


def _download(name: str) -> Path:
    import logging
    import textwrap

    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.logging import set_verbosity
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty() and "HF_HUB_DISABLE_PROGRESS_BARS" not in os.environ:
        disable_progress_bars()
    if "HF_HUB_VERBOSITY" not in os.environ:
        set_verbosity(logging.ERROR)  # or it logs each retry
    repository, prefix = _split(name)
    revision, wanted, deeper = _REVISIONS.get(repository), [prefix + file for file in _FILES], f"{prefix}*/*"
    try:
        snapshot = _interruptible(
            lambda: snapshot_download(repository, revision=revision, allow_patterns=wanted, ignore_patterns=deeper)
        )
    except Exception as error:  # the hub's errors share no base
        cause = textwrap.shorten(re.split(r"\n|\. ", str(error).strip())[0], 160)
        raise _failed(name, cause) from error
    folder = Path(snapshot, prefix)
    if prefix and not folder.is_dir():
        raise _failed(name, f"no model was found in the folder {prefix} of {repository}")
    if not any(folder.glob("*.safetensors")) or _damaged(folder):  # offline, the hub returns what it has
        raise _failed(name, "its weights did not arrive")
    return folder


def _interruptible(job: Callable[[], str]) -> str:
    """On Ctrl-C, the hub would wait for the file that it is fetching."""
    from concurrent.futures import ThreadPoolExecutor

    thread = ThreadPoolExecutor(1)
    try:
        return thread.submit(job).result()
    finally:
        thread.shutdown(wait=False)


def _failed(name: str, cause: str) -> ModelMissing:
    return ModelMissing(f"cannot download the model {name} ({cause}); run `{_pull_command(name)}` to try again")
