"""`apply-edit FILE [SNIPPET]`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from applier.cli import report, settings
from applier.diff import unified_diff
from applier.errors import ApplyEditError, InputError, Refused
from applier.merge import MergeResult, merge
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.worktree.git import diff_name
from applier.worktree.textfile import TextFile, decode_snippet, read_bytes


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"apply-edit {version('apply-edit')}")
        raise Exit


def _option(metavar: str, text: str, default: object = None) -> Any:
    """Flags default to None so that settings can fill them in; the help shows what applies otherwise."""
    return Option(metavar=metavar, help=text if default is None else f"{text}  [default: {default}]")


_DEFAULT = DecodeOptions()


def apply(
    file: Annotated[Path, Argument(hidden=True, metavar="FILE", readable=False)],
    snippet: Annotated[str, Argument(hidden=True, metavar="SNIPPET")] = "-",
    dry_run: Annotated[bool, Option("--dry-run", help="Print the diff, and leave FILE as it is.")] = False,
    output: Annotated[Path | None, _option("PATCH", "Save the diff here too.")] = None,
    instruction: Annotated[str | None, _option("TEXT", "What the edit is for; it can settle a tie.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of the diff.")] = False,
    stats: Annotated[bool, Option("--stats", help="Show passes, acceptance, speed and memory.")] = False,
    stream: Annotated[bool, Option("--stream", help="Show the model's text as it is accepted.")] = False,
    engine: Annotated[
        str | None, _option("NAME", "When to use the model: auto (if in doubt), structure (never) or model.", "auto")
    ] = None,
    guide: Annotated[
        bool | None, Option("--guide/--no-guide", help="Let the model only pick among the readings, or write freely.")
    ] = None,
    model: Annotated[str | None, _option("ID_OR_FOLDER", "Any mlx-lm model.")] = None,
    profile: Annotated[str | None, _option("NAME_OR_FILE", "The model's prompt format.")] = None,
    strategy: Annotated[str | None, _option("NAME", "auto, speculative, batch or beam.", _DEFAULT.strategy)] = None,
    lookahead: Annotated[int | None, _option("N", "Most tokens drafted a pass.", _DEFAULT.lookahead)] = None,
    prefill_step_size: Annotated[int | None, _option("N", "Prompt tokens a pass.", _DEFAULT.prefill_step_size)] = None,
    max_tokens: Annotated[int | None, _option("N", "Refuse a region that needs more tokens.")] = None,
    batch_size: Annotated[int | None, _option("N", "Batch: rows sampled at once.", _DEFAULT.batch_size)] = None,
    temperature: Annotated[float | None, _option("X", "Batch: 0 is greedy.", _DEFAULT.temperature)] = None,
    top_p: Annotated[float | None, _option("P", "Batch: probability mass kept.", _DEFAULT.top_p)] = None,
    min_p: Annotated[float | None, _option("P", "Batch: floor, relative to the top token.", _DEFAULT.min_p)] = None,
    repetition_penalty: Annotated[float | None, _option("X", "Batch: 1 is none.", _DEFAULT.repetition_penalty)] = None,
    seed: Annotated[int | None, _option("N", "Batch: the random seed.", _DEFAULT.seed)] = None,
    beam_width: Annotated[int | None, _option("N", "Beam: candidates kept.", _DEFAULT.beam_width)] = None,
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> int:
    """Merge a lazy SNIPPET into FILE, write FILE, and print the diff.

    SNIPPET is a file that shows what changes and marks the rest with a comment such as `# ... existing code ...`.
    Without it, or as -, it is read from standard input.

    Options from --engine on can also be set as APPLY_EDIT_<NAME>, or under [tool.apply-edit] in pyproject.toml.

    \b
    Exit codes:
      0  applied, or already applied
      1  refused; nothing was written
      2  bad usage, unreadable input, or the model could not be loaded
      3  a bug in apply-edit
    """
    chosen = settings.resolve(locals(), Path(os.path.abspath(file)).parent)
    chosen_engine, progress = chosen.pop("engine", "auto"), report.Progress()
    decoder = Decoder(
        DecodeOptions(**chosen), on_text=_show if stream else None, on_progress=None if stream else progress.update
    )
    name = diff_name(Path(os.path.realpath(file)))  # `resolve` raises on a loop of links
    try:
        try:
            target = TextFile.read(file)
            result = merge(
                target.text,
                _read_snippet(snippet),
                path=name,
                instruction=instruction,
                engine=chosen_engine,
                decoder=decoder,
            )
        finally:
            progress.clear()
        patch = _write(target, name, result, output, dry_run=dry_run)
    except ApplyEditError as error:
        report.report_failure(error, as_json=as_json, path=name, stats=decoder.last_stats)
        code = report.REFUSED if isinstance(error, Refused) else report.USAGE
    else:
        _print(name, result, patch, as_json=as_json)
        code = 0
    if stats and code != report.USAGE:
        report.print_stats(decoder.last_stats)
    return code


def _show(text: str) -> None:
    print(report.printable(text), end="", file=sys.stderr, flush=True)


def _read_snippet(name: str) -> str:
    if name != "-":
        return decode_snippet(read_bytes(Path(name)))
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("no snippet: name its file, or pipe it in")
    return decode_snippet(sys.stdin.buffer.read())


def _write(target: TextFile, name: str, result: MergeResult, output: Path | None, *, dry_run: bool) -> bytes:
    """Returns the patch, with its lines in the file's bytes and its names in the file system's."""
    as_bytes = (target.data, target.encode(result.text), name.encode(errors="surrogateescape"))
    patch = unified_diff(*(data.decode("latin-1") for data in as_bytes)).encode("latin-1")
    if output:
        if os.path.exists(output) and output.samefile(target.path):
            raise InputError("--output names the file that is being edited")
        try:
            output.write_bytes(patch)
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from None
    if result.changed and not dry_run:
        target.replace(result.text)
    return patch


def _print(name: str, result: MergeResult, patch: bytes, *, as_json: bool) -> None:
    if as_json:
        status = "applied" if result.changed else "unchanged"
        report.print_json(status, name, result.stats, engine=result.engine, diff=result.diff)
    elif result.changed:
        report.print_diff(result.diff, patch)
    else:
        report.say(f"{name} is unchanged: the edit is already applied")
