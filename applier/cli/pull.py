"""`apply-edit pull`."""

from pathlib import Path

from applier.cli import report, settings
from applier.model.hub import DEFAULT_MODEL, model_folder


def run(model: str | None) -> int:
    name = settings.resolve({"model": model}, Path.cwd()).get("model", DEFAULT_MODEL)
    report.say(f"{name} is ready ({model_folder(name)})")
    return 0
