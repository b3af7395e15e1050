"""The options that every computing call shares."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from dwalks._core.primitives import require_memory
from dwalks.errors import InputError
from dwalks.memory import release_freed_memory

Progress: TypeAlias = bool | Callable[[int, int], object] | None
"""True for a bar, None for a bar on a terminal only, or a function of (done, expected)."""

_UNITS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_LARGEST = 2**62


@dataclass(frozen=True)
class Options:
    """Checked options, in the form that the Rust core reads."""

    double: bool = False
    threads: int | None = None
    max_memory: int | None = None
    progress: Progress = False
    instructions: str | None = None
    """The vector instruction set, if not the best. Tests run them all."""

    @classmethod
    def parse(
        cls,
        dtype: DTypeLike = "float32",
        threads: int | None = None,
        max_memory: int | str | None = None,
        progress: Progress = False,
    ) -> Options:
        return cls(
            double=_is_double(dtype),
            threads=None if threads is None else whole_number("threads", threads, least=1),
            max_memory=None if max_memory is None else _bytes(max_memory),
            progress=progress,
        )

    @property
    def on_progress(self) -> Callable[[int, int], object] | None:
        return self.progress if callable(self.progress) else None

    @contextmanager
    def showing(self, task: str) -> Iterator[Options]:
        """These options with a bar for `task`, if one is wanted, which shows once it takes long."""
        if self.progress is False or callable(self.progress):
            yield self
            return
        bar = None

        def update(done: int, expected: int) -> None:
            nonlocal bar
            if bar is None:
                from tqdm.auto import tqdm

                bar = tqdm(
                    desc=task,
                    leave=False,
                    delay=0.3,
                    disable=False if self.progress else None,
                    bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
                    total=1,
                )
            bar.total = max(expected, done, 1)
            bar.update(done - bar.n)

        try:
            yield replace(self, progress=update)
        finally:
            if bar is not None:
                bar.close()

    def stages(self, costs: Sequence[int]) -> Iterator[Options]:
        """Options for each of several calls, whose progress counts up to the sum of `costs`."""
        report, total = self.on_progress, sum(costs)

        def update(before: int, cost: int, done: int, expected: int) -> None:
            if report:
                report(before + cost * done // max(expected, done, 1), total)

        for before, cost in zip(accumulate(costs, initial=0), costs, strict=False):
            release_freed_memory(self.max_memory)
            yield replace(self, progress=partial(update, before, cost))
            update(before, cost, 1, 1)

    @contextmanager
    def setting_aside(self, size: int, what: str) -> Iterator[Options]:
        """Options under which a call leaves that many bytes of `max_memory` alone."""
        if self.max_memory is None:
            yield self
            return
        require_memory(size, self.max_memory)
        try:
            yield replace(self, max_memory=self.max_memory - size)
        except MemoryError as error:
            message = f"{error}, after {size / 1e6:.3g} MB for {what}: allow for both"
            raise MemoryError(message) from None


def whole_number(name: str, value: Any, *, least: int) -> int:
    """`value` as an int that is at least `least` and that the core can hold."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise InputError(f"{name} must be at least {least}, not {value}")
    if value > _LARGEST:
        raise InputError(f"{name} is too large: {value}")
    return operator.index(value)


def _is_double(dtype: Any) -> bool:
    for name in ("float32", "float64"):
        if dtype is getattr(np, name) or str(dtype) == name:
            return name == "float64"
    raise InputError(f'dtype must be "float32" or "float64", not {dtype!r}')


def _bytes(size: int | float | str) -> int:
    pattern = r"\s*(\d+\.?\d*(?:e\+?\d\d?)?)\s*(?:([kmgt])(i?))?b?\s*"
    match = re.fullmatch(pattern, str(size).lower())
    if not match:
        raise InputError(f'max_memory must be bytes or a size such as "4GB", not {size!r}')
    number, unit, binary = match.groups("")
    return min(int(float(number) * (1024 if binary else 1000) ** _UNITS[unit]), _LARGEST)
