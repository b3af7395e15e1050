"""Groups of parameters that reach a command as one value."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., Any]


def bundle(
    gather: Callable[[dict[str, Any]], None], *parameters: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    """A decorator that adds the parameters, and lets `gather` rework their values in place."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            gather(values)
            return command(**values)

        decorated: Command = run
        for parameter in reversed(parameters):
            decorated = parameter(decorated)
        return decorated

    return decorate


def take(values: dict[str, Any], *names: str, prefix: str = "") -> dict[str, Any]:
    """Removes these options, and returns those that were given."""
    taken = {name: values.pop(prefix + name) for name in names}
    return {name: value for name, value in taken.items() if value not in (None, ())}
