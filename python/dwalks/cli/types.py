"""Option values that click has no type for."""

from __future__ import annotations

from typing import Any

import click


def length(value: Any) -> int | str:
    if value == "auto":
        return "auto"
    if not str(value).isdecimal() or int(value) < 2:
        raise click.BadParameter(f"{value!r} is neither 'auto' nor a whole number from 2 up")
    return int(value)


def priors(value: str) -> str | dict[str, float]:
    if value in ("empirical", "uniform"):
        return value
    pairs = [pair.rpartition("=") for pair in value.split(",")]
    try:
        shares = {name.strip(): float(share) for name, _, share in pairs}
    except ValueError:
        shares = {}
    if len(shares) != len(pairs) or "" in shares:
        raise click.BadParameter(
            f"{value!r} is not 'empirical', 'uniform', or a list such as red=0.9,blue=0.1"
        )
    return shares
