"""Shares NumPy's work among threads, a block of rows each, and reports progress."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import current_thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dwalks._core.primitives import thread_count
from dwalks.options import Options

T = TypeVar("T")

# Threads that take smaller blocks queue for the GIL, and larger ones leave the cache. The table
# alone decides, so that threads change no bit of a sum.
_BLOCKS, _LEAST_CELLS, _MOST_CELLS = 32, 1 << 17, 1 << 19
_running: list[Any] = []


class Workers:
    def __init__(self, options: Options, threads: int) -> None:
        self._threads, self._report = threads, options.on_progress
        self._pool, self._owner = ThreadPoolExecutor(threads), current_thread()
        self._done = self._expected = 0

    def map(self, work: Callable[[slice], T], rows: int, columns: int) -> list[T]:
        """`work` for each block of a table's rows."""
        cells = min(max(rows * columns // _BLOCKS, _LEAST_CELLS), _MOST_CELLS)
        size = max(cells // max(columns, 1) // 256, 1) * 256
        return self.each(work, [slice(start, start + size) for start in range(0, rows, size)])

    def each(self, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """`work` for each item. It may call this again, and threads that are idle then help."""
        if min(len(items), self._threads) < 2:
            return list(map(work, items))
        waiting, outcomes = iter(range(len(items))), {}

        def take_turns() -> None:
            for index in waiting:
                outcomes[index] = work(items[index])

        turns = [self._pool.submit(take_turns) for _ in range(min(len(items), self._threads))]
        try:
            # The owner stays free to see Ctrl-C. A worker must not wait for one that is busy.
            if current_thread() is not self._owner:
                take_turns()
                turns = [turn for turn in turns if not turn.cancel()]
            for turn in turns:
                turn.result()
        finally:
            deque(waiting, maxlen=0)  # After an error, no thread starts on another item.
        return [outcomes.pop(index) for index in range(len(items))]

    def expect(self, steps: int) -> None:
        self._expected += steps

    def finish(self) -> None:
        self.advance(self._expected)

    def advance(self, steps: int = 1) -> None:
        self._done = min(self._done + steps, self._expected)
        if self._report:
            self._report(self._done, self._expected)


ALONE = Workers(Options(), 1)
"""Does all the work on the calling thread."""


@contextmanager
def working(options: Options) -> Iterator[Workers]:
    """Meanwhile BLAS has one thread: its own would ignore `threads`, and fight ours for cores."""
    workers, limit = Workers(options, thread_count(options)), _blas().limit(limits=1)
    # Of calls that overlap, only the first has seen the user's setting, and the last restores it.
    _running.append(next(iter(_running), limit))
    try:
        yield workers
    finally:
        workers._pool.shutdown(cancel_futures=True)
        first = _running.pop()
        if not _running:
            first.restore_original_limits()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
