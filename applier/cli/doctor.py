"""`apply-edit doctor`."""

import importlib.util
import platform
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from applier.cli import report, settings
from applier.errors import ApplyEditError, MlxMissing
from applier.model import hub
from applier.model.decoder import Decoder
from applier.model.devices.device import WITHOUT_MLX, describe_device, install_command
from applier.model.options import DecodeOptions
from applier.syntax.languages import LANGUAGES
from applier.syntax.parse import parse
from applier.worktree.git import Repository
from applier.worktree.journal import Journal


class Finding(NamedTuple):
    topic: str
    state: Literal["ok", "note", "missing"]
    detail: str
    cure: str = ""


def run(model: str | None, model_url: str | None) -> int:
    findings = [
        Finding("version", "ok", f"apply-edit {version('apply-edit')}, Python {platform.python_version()}"),
        *_decoding(model, model_url),
        _grammars(),
        _git(),
        _servers(),
        Finding("journal", "ok", str(Journal.of(Path.cwd()).folder)),
    ]
    for topic, state, detail, cure in findings:
        report.print_line(f"{topic:<9} {state:<8} {detail}")
        if cure:
            report.print_line(f"{'':<9} {'cure:':<8} {cure}")
    return int(any(finding.state == "missing" for finding in findings))


def _decoding(model: str | None, model_url: str | None) -> Iterator[Finding]:
    try:
        chosen = settings.resolve({"model": model, "model_url": model_url}, Path.cwd())
    except ApplyEditError as error:
        yield Finding("settings", "missing", str(error), "mend or remove that setting")
        chosen = {"model": model}
    if url := chosen.get("model_url"):
        yield _model_server(url, chosen.get("model"))
    else:
        yield from _local_model(chosen.get("model") or hub.DEFAULT_MODEL)


def _model_server(url: str, model: str | None) -> Finding:
    try:
        Decoder(DecodeOptions(model=model, model_url=url)).warm_up()
    except ApplyEditError as error:
        return Finding("model", "missing", str(error), "mend that, or unset APPLY_EDIT_MODEL_URL to run a model here")
    host = urlsplit(url).netloc.rpartition("@")[2]  # any other part may hold a secret
    return Finding("model", "ok", f"{model or 'the one'} on the server at {host}, which answers")


def _local_model(name: str) -> Iterator[Finding]:
    device = None
    try:
        device = describe_device()
    except ApplyEditError as error:
        command = install_command()
        if isinstance(error, MlxMissing) and not command:
            yield Finding("device", "note", "MLX has no build for this platform, so merges use no model", WITHOUT_MLX)
            return
        yield Finding("device", "missing", str(error).partition("; run ")[0], command or WITHOUT_MLX)
    if device:
        idle_gpu = not device.is_gpu and shutil.which("nvidia-smi")
        cure = 'an NVIDIA driver is here: pip install ".[cuda]", in a clone' if idle_gpu else ""
        yield Finding("device", "note" if idle_gpu else "ok", f"{device.name}, MLX {device.mlx_version}", cure)
        slow = Finding("BLAS", "missing", "the reference one, 50 times slower", "pip install scipy-openblas32")
        yield Finding("BLAS", "ok", device.blas) if device.blas else slow
    try:
        folder = hub.model_folder(name, download=False)
        if device:
            Decoder(DecodeOptions(model=name, download=False)).warm_up()
    except MlxMissing:
        return  # the device's cure brings what looks for a model too
    except ApplyEditError as error:
        is_ours = name == hub.DEFAULT_MODEL
        otherwise = (
            "delete that cached folder, and run apply-edit pull" if is_ours else "check the model's name or path"
        )
        problem, _, cure = str(error).partition("; run ")
        yield Finding("model", "missing", problem, cure.strip("`") or otherwise)
    else:
        yield Finding("model", "ok", f"{name}{', which loads and runs' if device else ''} ({folder})")


def _grammars() -> Finding:
    loaded, lacking = [], set()
    for language in (language for language in LANGUAGES if language.grammar):
        try:
            parse([], language)
            loaded.append(language.name)
        except (ImportError, AttributeError, ValueError):
            lacking.add("tree-sitter-" + (language.grammar or "").partition(":")[0].replace("_", "-"))
    if lacking:
        packages = " ".join(sorted(lacking))
        return Finding("grammars", "missing", packages, f"pip install --upgrade tree-sitter {packages}")
    return Finding("grammars", "ok", f"{len(loaded)}: {' '.join(loaded)}")


def _git() -> Finding:
    try:
        return Finding("git", "ok", Repository(Path.cwd()).run("version").decode().strip())
    except ApplyEditError:
        manager = "xcode-select --install" if sys.platform == "darwin" else "install git with your package manager"
        return Finding("git", "missing", "the hook, --stage, --base and undo after later edits need it", manager)


def _servers() -> Finding:
    lacking = [name for name in ("starlette", "uvicorn", "mcp") if not importlib.util.find_spec(name)]
    if lacking:
        return Finding(
            "servers", "note", f"serve and mcp lack {', '.join(lacking)}", 'pip install ".[serve]", in a clone'
        )
    return Finding("servers", "ok", "serve and mcp")
