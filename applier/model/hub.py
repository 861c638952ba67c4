"""Where a model's files are. The network is used only for one that is not cached."""

import contextlib
import json
import os
import re
import sys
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
    try:
        from huggingface_hub.errors import LocalEntryNotFoundError
    except ImportError as error:  # it is installed only where MLX is
        from applier.model.devices.device import mlx_missing

        raise mlx_missing(f"models cannot be fetched here ({error})") from error
    is_damaged = False
    with contextlib.suppress(LocalEntryNotFoundError):
        folder = _snapshot(name, local_files_only=True)
        is_damaged = not all(map(_is_whole, folder.glob("*")))
        if _has_weights(folder) and not is_damaged:
            return folder
    if not download:
        raise ModelMissing(f"the model {name} is not on this machine; run `{_pull_command(name)}`")
    return _download(name, anew=is_damaged)


def _snapshot(name: str, *, local_files_only: bool = False, force_download: bool = False) -> Path:
    from huggingface_hub import snapshot_download

    repository, prefix = _split(name)
    snapshot = snapshot_download(
        repository,
        revision=_REVISIONS.get(repository),
        allow_patterns=[prefix + file for file in _FILES],
        ignore_patterns=f"{prefix}*/*",
        local_files_only=local_files_only,
        force_download=force_download,
    )
    return Path(snapshot, prefix)


def _download(name: str, anew: bool = False) -> Path:
    import textwrap
    from concurrent.futures import ThreadPoolExecutor

    from huggingface_hub.utils.tqdm import disable_progress_bars

    from applier.model.borrowed import only_errors

    has_bars = sys.stderr.isatty() or "HF_HUB_DISABLE_PROGRESS_BARS" in os.environ
    thread = ThreadPoolExecutor(1)  # on Ctrl-C, the hub would wait for the file that it is fetching
    try:
        with (
            only_errors("huggingface_hub", unless="HF_HUB_VERBOSITY"),  # or it logs each retry
            contextlib.nullcontext() if has_bars else disable_progress_bars(),
        ):
            folder = thread.submit(_snapshot, name, force_download=anew).result()
    except Exception as error:  # the hub's errors share no base
        raise _failed(name, textwrap.shorten(re.split(r"\n|\. ", str(error).strip())[0], 160)) from error
    finally:
        thread.shutdown(wait=False)
    repository, prefix = _split(name)
    if prefix and not folder.is_dir():
        raise _failed(name, f"no model was found in the folder {prefix} of {repository}")
    if not (_has_weights(folder) and all(map(_is_whole, folder.glob("*")))):
        raise _failed(name, "its weights did not arrive")
    return folder


def _split(name: str) -> tuple[str, str]:
    """The repository, and what the paths of the model's files start with there."""
    owner, repository, *folders = name.split("/")
    return f"{owner}/{repository}", "".join(f"{folder}/" for folder in folders)


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _is_whole(file: Path) -> bool:
    """The hub trusts any file that is in its cache, also one that a crash or a full disk has cut short."""
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            with file.open("rb") as opened:
                size = file.stat().st_size
                header = opened.read(min(int.from_bytes(opened.read(8), "little"), size))
            ends = (tensor["data_offsets"][1] for name, tensor in json.loads(header).items() if name != "__metadata__")
            return bool(size == 8 + len(header) + max(ends, default=0))
    except (OSError, ValueError, LookupError):
        return False
    return True


def _pull_command(name: str) -> str:
    return "apply-edit pull" if name == BASE_MODEL else f"apply-edit pull --model {name}"


def _failed(name: str, cause: str) -> ModelMissing:
    return ModelMissing(f"cannot download the model {name} ({cause}); run `{_pull_command(name)}` to try again")
