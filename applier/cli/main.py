"""The entry point, and the one place where errors become exit codes."""

import os
import sys

from applier.cli.report import BUG, INTERRUPTED, report_failure
from applier.errors import ApplyEditError, InputError


def _dispatch(arguments: list[str]) -> int:
    import typer

    from applier.cli.app import app

    try:
        return app(arguments, prog_name="apply-edit", standalone_mode=False) or 0
    except typer.Abort:
        return INTERRUPTED
    except Exception as error:
        if hasattr(error, "format_message"):  # Typer does not export its usage errors
            raise InputError(f"{error.format_message()} (see --help)") from None
        raise


def run(arguments: list[str]) -> int:
    as_json = "--json" in arguments
    try:
        return _dispatch(arguments)
    except ApplyEditError as error:
        return report_failure(error, as_json=as_json)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("APPLY_EDIT_DEBUG"):
            raise
        problem = f"internal error ({error!r}); set APPLY_EDIT_DEBUG=1 for a traceback, and please report it"
        report_failure(ApplyEditError(problem), as_json=as_json)
        return BUG


def main() -> None:
    sys.exit(run(sys.argv[1:]))
