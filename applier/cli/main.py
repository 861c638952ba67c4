"""The entry point, and the one place where errors become exit codes."""

import gc
import os
import sys
from importlib import import_module

from applier.cli.report import BUG, INTERRUPTED, report_failure
from applier.cli.shortcut import plain_apply, plain_hook
from applier.errors import ApplyEditError, InputError
from applier.hook.arguments import with_files_marked


def _dispatch(arguments: list[str]) -> int:
    if "_APPLY_EDIT_COMPLETE" not in os.environ and os.name != "nt":  # on Windows, Typer expands wildcards
        if (given := plain_apply(arguments)) is not None:
            return int(import_module("applier.cli.apply").run(**given))
        if (given := plain_hook(arguments)) is not None:
            return int(import_module(f"applier.cli.{arguments[0]}").run(**given))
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
    arguments = with_files_marked(arguments)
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
    if sys.getfilesystemencoding() == "ascii":  # the C locale, with Python told not to read it as UTF-8
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    # A merge makes many objects and next to no garbage. Collections find nothing, the last one at exit included.
    if sys.argv[1:2] not in (["serve"], ["mcp"]):
        gc.set_threshold(100_000)
    code = run(sys.argv[1:])
    if code == INTERRUPTED:
        os._exit(code)  # without waiting for a download's threads; all output has been flushed
    gc.freeze()
    sys.exit(code)
