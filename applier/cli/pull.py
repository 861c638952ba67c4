"""`apply-edit pull`."""

from pathlib import Path

from applier.cli import report, settings
from applier.model.devices.device import check_mlx
from applier.model.hub import DEFAULT_MODEL, model_folder


def run(model: str | None) -> int:
    chosen = settings.resolve({"model": model}, Path.cwd())
    if chosen.get("model_url") and not model:  # a name from the settings is then the server's, not the hub's
        report.say("nothing to download: the server in APPLY_EDIT_MODEL_URL runs the model")
        return 0
    check_mlx()
    name = chosen.get("model", DEFAULT_MODEL)
    report.say(f"{name} is ready ({model_folder(name)})")
    return 0
