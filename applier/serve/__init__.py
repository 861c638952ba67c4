"""The HTTP and MCP servers. They need the `serve` extra."""

import contextlib
from collections.abc import Iterator

from applier.errors import InputError


@contextlib.contextmanager
def needs_extra(command: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f'`{command}` needs {error.name}: run `pip install ".[serve]"` in a clone') from None
