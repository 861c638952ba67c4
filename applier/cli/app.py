"""The commands' arguments and help. Each command's own module is imported only when it runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from applier.cli.layout import DefaultCommand, DefaultsToApply
from applier.model.options import STRATEGIES, TOKEN_BUDGET, DecodeOptions

_SETTINGS = ("engine", "min_confidence", "model", "model_url", "profile")  # that commands besides `apply` take
_EPILOG = """--min-confidence and the options of the model and the decoder can also be set as APPLY_EDIT_<NAME>, and all
but --model and --model-url under [tool.apply-edit] in pyproject.toml.

\b
Exit codes:
  0  applied, or already applied
  1  refused, or undone after --test; the files are as they were
  2  bad usage, unreadable input, or the model could not be loaded
  3  a bug in apply-edit

\b
Other commands (each takes --help):
  restore  Merge back the code of files that a snippet was written over.
  check    Only report such files.
  undo     Revert the last apply, or list them.
  serve    Answer Morph's and Relace's HTTP requests.
  mcp      Offer MCP tools that edit files, over standard input and output.
  pull     Download the model.
  doctor   Show the device, BLAS, model and grammars.

Shell completion: apply-edit --install-completion
"""


app = Typer(
    cls=DefaultsToApply,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _commands() -> None:
    """Merge an LLM's lazy edit into a file: right, or refused."""


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"apply-edit {version('apply-edit')}")
        raise Exit


def _option(metavar: str, text: str, default: object = None, among: tuple[str, ...] = ()) -> Any:
    """Flags default to None so that settings can fill them in; the help shows what applies otherwise."""
    shown = text if default is None else f"{text}  [default: {default}]"
    return Option(metavar=metavar, help=shown, autocompletion=(lambda: list(among)) if among else None)


def _flags(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in _SETTINGS if name in arguments}


_DEFAULT = DecodeOptions()
_DryRun = Annotated[bool, Option("--dry-run", help="Print the diff, and write nothing.")]
_Json = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
_Engine = Annotated[
    str | None,
    _option("NAME", "When to use the model: auto (if in doubt), structure (never) or model.", "auto",
            ("auto", "structure", "model")),
]  # fmt: skip
_MinConfidence = Annotated[float | None, _option("P", "Refuse a merge whose confidence is below P, from 0 to 1.")]
_Model = Annotated[str | None, _option("ID_OR_FOLDER", "Any mlx-lm model, or its name on the server.")]
_ModelUrl = Annotated[str | None, _option("URL", "Send what is in doubt to this OpenAI-compatible server instead.")]
_Profile = Annotated[str | None, _option("NAME_OR_FILE", "The model's prompt format.")]
_Files = Annotated[list[Path] | None, Argument(hidden=True, metavar="FILE", readable=False)]
_Base = Annotated[str | None, _option("REV", "Compare with the commit at which HEAD left REV, not with HEAD.")]
_Staged = Annotated[bool, Option("--staged", help="Only what the next commit would hold.")]


@app.command(cls=DefaultCommand, epilog=_EPILOG, hidden=True)
def apply(
    file: Annotated[Path | None, Argument(hidden=True, metavar="FILE", readable=False)] = None,
    snippet: Annotated[str, Argument(hidden=True, metavar="SNIPPET")] = "-",
    dry_run: _DryRun = False,
    interactive: Annotated[bool, Option("--interactive", help="Ask about each hunk before writing.")] = False,
    test: Annotated[str | None, _option("CMD", "Run CMD after the write, and undo the edit if it fails.")] = None,
    pick: Annotated[list[str] | None, _option("ID", "Apply this reading of an ambiguous edit; repeatable.")] = None,
    instruction: Annotated[str | None, _option("TEXT", "What the edit is for; it can settle a tie.")] = None,
    stage: Annotated[bool, Option("--stage", help="Stage this edit, and nothing else that the file holds.")] = False,
    create: Annotated[bool, Option("--create", help="FILE may be new.")] = False,
    base: Annotated[str | None, _option("REV", "The revision that the snippet was written against.")] = None,
    output: Annotated[Path | None, _option("PATCH", "Save the diff here too.")] = None,
    as_json: _Json = False,
    min_confidence: _MinConfidence = None,
    engine: _Engine = None,
    model: _Model = None,
    model_url: _ModelUrl = None,
    profile: _Profile = None,
    token_budget: Annotated[
        int | None,
        _option(
            "N", "Most tokens that the model reads and writes for an edit.", f"{TOKEN_BUDGET}; none with --engine model"
        ),
    ] = None,
    guide: Annotated[
        bool | None,
        Option("--guide/--no-guide", help="Keep the model to the file's and the edit's lines, or let it write freely."),
    ] = None,
    strategy: Annotated[
        str | None, _option("NAME", "auto, speculative, batch or beam.", _DEFAULT.strategy, STRATEGIES)
    ] = None,
    lookahead: Annotated[int | None, _option("N", "Most tokens drafted a pass.", "by the device")] = None,
    prefill_step_size: Annotated[int | None, _option("N", "Prompt tokens a pass.", "by the device")] = None,
    kv_bits: Annotated[int | None, _option("N", "Quantize the cache to 4 or 8 bits, for large models.")] = None,
    max_tokens: Annotated[int | None, _option("N", "Refuse a region that needs more tokens.")] = None,
    batch_size: Annotated[int | None, _option("N", "Batch: rows sampled at once.", _DEFAULT.batch_size)] = None,
    temperature: Annotated[float | None, _option("X", "Batch: 0 is greedy.", _DEFAULT.temperature)] = None,
    top_p: Annotated[float | None, _option("P", "Batch: probability mass kept.", _DEFAULT.top_p)] = None,
    min_p: Annotated[float | None, _option("P", "Batch: floor, relative to the top token.", _DEFAULT.min_p)] = None,
    repetition_penalty: Annotated[float | None, _option("X", "Batch: 1 is none.", _DEFAULT.repetition_penalty)] = None,
    seed: Annotated[int | None, _option("N", "Batch: the random seed.", _DEFAULT.seed)] = None,
    beam_width: Annotated[int | None, _option("N", "Beam: candidates kept.", _DEFAULT.beam_width)] = None,
    stats: Annotated[bool, Option("--stats", help="Show passes, acceptance, speed and memory.")] = False,
    stream: Annotated[bool, Option("--stream", help="Show the model's text as it is accepted.")] = False,
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> int:
    """Merge a lazy SNIPPET into FILE, write FILE, and print the diff.

    \b
    Examples:
      apply-edit app.py edit.txt                     merge, and print the diff
      cat edit.txt | apply-edit app.py --dry-run     only print it
      apply-edit --interactive < reply.md            review a reply hunk by hunk
      apply-edit app.py edit.txt --test 'pytest -q'  undo it if the tests fail
      apply-edit undo                                revert the last apply

    SNIPPET is a file that shows what changes and marks the rest with a comment such as `# ... existing code ...`.
    It may also be a patch, SEARCH/REPLACE blocks or a JSON tool call. Without it, or as -, it is read from standard
    input. Without FILE, standard input is a whole reply or patch that names its files: all of them change, or none.
    """
    given = {name: value for name, value in locals().items() if name != "version"}
    from applier.cli.apply import run

    return run(**given)


@app.command(short_help="Merge back the code of files that a snippet was written over.")
def restore(
    files: _Files = None,
    base: _Base = None,
    staged: _Staged = False,
    dry_run: _DryRun = False,
    as_json: _Json = False,
    engine: _Engine = None,
    min_confidence: _MinConfidence = None,
    model: _Model = None,
    model_url: _ModelUrl = None,
) -> int:
    """Find files that a lazy snippet was written over, merge each into its last whole version, and write it.

    Prints the diff from that version. It never stages, deletes or downloads. The exit code is 1 while a snippet is
    left on disk or in the index, so as a hook it stops the commit for a review.
    """
    from applier.cli.restore import run

    return run(files or [], base=base, staged=staged, dry_run=dry_run, as_json=as_json, **_flags(locals()))


@app.command(short_help="Report files that a snippet was written over.")
def check(
    files: _Files = None,
    base: _Base = None,
    staged: _Staged = False,
    as_json: _Json = False,
) -> int:
    """Report each new marker that stands where code was lost, as FILE:LINE, and exit with 1 if there is one.

    To keep such a line, write `apply-edit: allow` on it, or alone in a comment above it.
    """
    from applier.cli.check import run

    return run(files or [], base=base, staged=staged, as_json=as_json)


@app.command(short_help="Revert the last apply.")
def undo(
    dry_run: _DryRun = False,
    forget: Annotated[
        bool, Option("--forget", help="Drop the last apply from the journal, and revert nothing.")
    ] = False,
    as_list: Annotated[bool, Option("--list", help="Show the journal, newest first, and revert nothing.")] = False,
    as_json: _Json = False,
) -> int:
    """Revert the last apply in all its files, and print the diff. Later edits stay; if one collides, nothing changes.

    Run it again for the apply before that.
    """
    from applier.cli.undo import run

    return run(dry_run=dry_run, forget=forget, as_json=as_json, as_list=as_list)


@app.command(short_help="Answer Morph's and Relace's HTTP requests.")
def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8765,
    api_key: Annotated[
        str | None, Option(metavar="KEY", envvar="APPLY_EDIT_API_KEY", help="The bearer token that clients must send.")
    ] = None,
    max_body: Annotated[int, Option(metavar="BYTES", min=1, help="A longer request gets 413.")] = 8 << 20,
    max_queue: Annotated[int, Option(metavar="N", min=1, help="Requests held at once; more get 429.")] = 64,
    deadline: Annotated[float, Option(metavar="SECONDS", help="A merge that takes longer gets 504.")] = 120,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Processes that merge, besides a spare.", show_default="one a core")
    ] = None,
    engine: _Engine = None,
    min_confidence: _MinConfidence = None,
    model: _Model = None,
    model_url: _ModelUrl = None,
    profile: _Profile = None,
) -> int:
    """Keep the model warm, and answer Morph's and Relace's requests. Text in, text out: it touches no file."""
    from applier.cli.serve import run

    flags = _flags(locals())
    return run(
        host, port, api_key, max_body=max_body, max_queue=max_queue, deadline=deadline, workers=workers, flags=flags
    )


@app.command(short_help="Offer MCP tools that edit files, over standard input and output.")
def mcp(
    root: Annotated[Path | None, _option("FOLDER", "Edits stay inside it.", "the current worktree")] = None,
    engine: _Engine = None,
    min_confidence: _MinConfidence = None,
    model: _Model = None,
    model_url: _ModelUrl = None,
    profile: _Profile = None,
) -> int:
    """Run a Model Context Protocol server on standard input and output, with tools to edit, patch and undo."""
    from applier.cli.mcp import run

    return run(root, flags=_flags(locals()))


@app.command(short_help="Download the model.")
def pull(model: _Model = None) -> int:
    """Download the model now, so that later merges need no network."""
    from applier.cli.pull import run

    return run(model)


@app.command(short_help="Show the device, BLAS, model and grammars.")
def doctor(model: _Model = None, model_url: _ModelUrl = None) -> int:
    """Show the device, BLAS, model and grammars, and the cure for what is missing. It downloads nothing."""
    from applier.cli.doctor import run

    return run(model, model_url)
