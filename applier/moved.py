"""Public classes that have moved. A stored pickle names the module that they were in."""

from collections.abc import Callable

import applier


def still_giving(module: str, moved: str) -> Callable[[str], object]:
    """A `__getattr__` for that module, which imports the class only when it is asked for."""

    def attribute(name: str) -> object:
        if name != moved:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(applier, name)

    return attribute
