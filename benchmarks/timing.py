"""Clocks, memory gauges and tables that the benchmarks share."""

from __future__ import annotations

import ctypes
import json
import re
import time
from collections.abc import Callable
from pathlib import Path

RESULTS = Path(__file__).with_name("results")


def race(*calls: Callable[[], object], rounds: int = 3, seconds: float = 1) -> list[float]:
    """Each call's best time. They take turns, so that the machine's moods hit all alike.

    In each round, a quick call is repeated for a share of `seconds`, and any call runs at least
    twice if it is short, since the first run pays for memory that the system had taken back.
    """
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            began, runs = time.perf_counter(), 0
            while (spent := time.perf_counter() - began) < seconds / rounds or (
                runs < 2 and spent < 3
            ):
                start = time.perf_counter()
                call()
                best[index], runs = min(best[index], time.perf_counter() - start), runs + 1
    return best


def gauge(name: str) -> int:
    """One of the process's memory figures, in bytes. Linux only."""
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes(call: Callable[[], object]) -> int:
    """How far the process's resident memory rises during the call."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = gauge("VmRSS")
    call()
    return gauge("VmHWM") - before


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: object) -> None:
    texts = (
        f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("| " + " | ".join(texts) + " |", flush=True)


def short(count: int) -> str:
    return f"{count / 1e6:g} M" if count >= 10**6 else f"{count / 1e3:g} k"


def save(name: str, figures: object) -> None:
    """Keeps figures for `chart.py`."""
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=1) + "\n")
