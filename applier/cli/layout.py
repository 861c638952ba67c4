"""How Typer finds the default command, and lays out its help."""

from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperGroup

_OF_THE_GROUP = ("--install-completion", "--show-completion")
_SECTIONS = {"dry_run": "Options", "engine": "Model", "strategy": "Decoder"}  # by the option that each starts with


class DefaultsToApply(TyperGroup):
    """`apply-edit FILE` is short for `apply-edit apply FILE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args[0] in (*self.commands, *_OF_THE_GROUP) if args else ctx.resilient_parsing
        return super().parse_args(ctx, args if named else ["apply", *args])

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        """The first word may be a command, an option of `apply`, or a file."""
        own = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            return [
                *(item for item in own if item.value != "--help"),
                *self.commands["apply"].shell_complete(ctx, incomplete),
            ]
        # With no match a shell offers files by itself; with one it would hide them.
        return own and [
            *own,
            *(type(own[0])(path.name) for path in Path().iterdir() if path.name.startswith(incomplete)),
        ]


class DefaultCommand(TyperCommand):
    def format_usage(self, ctx: Any, formatter: Any) -> None:
        formatter.write_usage("apply-edit", "[OPTIONS] FILE [SNIPPET]")
        formatter.write_usage("apply-edit", "[OPTIONS] < REPLY", prefix="   or: ")

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        title = "Options"
        for option in self.get_params(ctx):
            title = _SECTIONS.get(option.name or "", title)
            if record := option.get_help_record(ctx):
                sections.setdefault("Options" if option.is_eager else title, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)
