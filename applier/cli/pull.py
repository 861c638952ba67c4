"""`apply-edit pull`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from applier.cli import report, settings
from applier.model.hub import DEFAULT_MODEL, model_folder


def pull(
    model: Annotated[str | None, Option(metavar="ID", help="A model other than the one in the settings.")] = None,
) -> None:
    """Download the model now, so that later merges need no network."""
    name = settings.resolve({"model": model}, Path.cwd()).get("model", DEFAULT_MODEL)
    report.say(f"{name} is ready ({model_folder(name)})")
