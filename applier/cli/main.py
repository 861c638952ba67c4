"""The entry point: chooses the command, and is the one place where errors become exit codes."""

import os
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from applier.cli.apply import apply
from applier.cli.pull import pull
from applier.cli.report import BUG, INTERRUPTED, USAGE, report_failure
from applier.errors import ApplyEditError, InputError


class _DefaultsToApply(TyperGroup):
    """`apply-edit FILE` is short for `apply-edit apply FILE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = bool(args) and args[0] in self.commands
        return super().parse_args(ctx, args if named else ["apply", *args])


class _DefaultCommand(TyperCommand):
    def format_usage(self, ctx: Any, formatter: Any) -> None:
        formatter.write_usage("apply-edit", "[OPTIONS] FILE [SNIPPET]")


app = typer.Typer(cls=_DefaultsToApply, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(cls=_DefaultCommand, epilog="Also: apply-edit pull, which fetches the model ahead of time.")(apply)
app.command()(pull)


@app.callback()
def _commands() -> None:
    """Merge an LLM's lazy edit into a file: right, or refused."""


def run(arguments: list[str]) -> int:
    as_json = "--json" in arguments
    try:
        return app(arguments, prog_name="apply-edit", standalone_mode=False) or 0
    except ApplyEditError as error:
        report_failure(error, as_json=as_json)
        return USAGE
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except Exception as error:
        if hasattr(error, "format_message"):  # Typer does not export its usage errors
            report_failure(InputError(f"{error.format_message()} (see --help)"), as_json=as_json)
            return USAGE
        if os.environ.get("APPLY_EDIT_DEBUG"):
            raise
        problem = f"internal error ({error!r}); set APPLY_EDIT_DEBUG=1 for a traceback, and please report it"
        report_failure(ApplyEditError(problem), as_json=as_json)
        return BUG


def main() -> None:
    sys.exit(run(sys.argv[1:]))
