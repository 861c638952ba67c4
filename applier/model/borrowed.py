"""What a model's libraries take from the whole process. It is the caller's, so each is set only for a while."""

import contextlib
import logging
import os
from collections.abc import Iterator

_VARIABLES = {
    "MLX_USE_CUDA_GRAPHS": "0",  # building them costs more than a merge's few passes save
    "TRANSFORMERS_NO_ADVISORY_WARNINGS": "1",  # mlx-lm sets it as it is imported
}


@contextlib.contextmanager
def environment() -> Iterator[None]:
    before = {name: os.environ.get(name) for name in _VARIABLES}
    os.environ.update({name: value for name, value in _VARIABLES.items() if before[name] is None})
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            elif name in os.environ:  # or it was another thread's, for a while
                os.environ[name] = value


@contextlib.contextmanager
def only_errors(library: str, unless: str) -> Iterator[None]:
    """Of its log. `unless` is the variable by which a user asks for more."""
    logger = logging.getLogger(library)
    before = logger.level
    logger.setLevel(before if unless in os.environ else logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(before)
