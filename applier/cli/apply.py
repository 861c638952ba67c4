"""`apply-edit FILE [SNIPPET]`."""

import sys
from pathlib import Path
from typing import Annotated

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


def apply(
    file: Annotated[Path, Argument(help="The file to edit.")],
    snippet: Annotated[str, Argument(help="The snippet's file, or - for standard input.")] = "-",
    dry_run: Annotated[bool, Option("--dry-run", help="Print the diff, and leave FILE as it is.")] = False,
    output: Annotated[Path | None, Option(metavar="PATCH", help="Save the diff here too.")] = None,
    instruction: Annotated[str | None, Option(help="What the edit is for; it can settle a tie.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of the diff.")] = False,
    stats: Annotated[bool, Option("--stats", help="Show passes, acceptance, speed and memory.")] = False,
    stream: Annotated[bool, Option("--stream", help="Show the model's text as it is accepted.")] = False,
    engine: Annotated[str | None, Option(metavar="auto|structure|model", help="When to use the model.")] = None,
    guide: Annotated[bool | None, Option("--guide/--no-guide", help="Hold the model to the readings.")] = None,
    model: Annotated[str | None, Option(metavar="ID_OR_FOLDER", help="Any mlx-lm model.")] = None,
    profile: Annotated[str | None, Option(metavar="NAME_OR_FILE", help="The model's prompt format.")] = None,
    strategy: Annotated[str | None, Option(metavar="auto|speculative|batch|beam", help="How to search.")] = None,
    lookahead: Annotated[int | None, Option(help="Most tokens drafted for one pass.")] = None,
    prefill_step_size: Annotated[int | None, Option(help="Prompt tokens read in one pass.")] = None,
    max_tokens: Annotated[int | None, Option(help="Refuse a region that needs more tokens.")] = None,
    batch_size: Annotated[int | None, Option(help="Rows in batched sampling.")] = None,
    temperature: Annotated[float | None, Option(help="For batched sampling.")] = None,
    top_p: Annotated[float | None, Option(help="For batched sampling.")] = None,
    min_p: Annotated[float | None, Option(help="For batched sampling.")] = None,
    repetition_penalty: Annotated[float | None, Option(help="For batched sampling; 1 is none.")] = None,
    seed: Annotated[int | None, Option(help="For batched sampling.")] = None,
    beam_width: Annotated[int | None, Option(help="Beams in beam search.")] = None,
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> int:
    """Merge a lazy SNIPPET into FILE, write FILE, and print the diff.

    Exit 0: applied, or already applied. 1: refused. 2: usage, input or model error. 3: a bug.
    """
    chosen = settings.resolve(locals(), file.absolute().parent)
    chosen_engine, progress = chosen.pop("engine", "auto"), report.Progress()
    decoder = Decoder(
        DecodeOptions(**chosen), on_text=_show if stream else None, on_progress=None if stream else progress.update
    )
    name = diff_name(file.resolve())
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
        if output.resolve() == target.path:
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
