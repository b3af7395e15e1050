"""Runs the benchmarks, the most important first, and writes their tables in docs/performance.md.

python benchmarks/all.py [SECTION ...]

A section's tables are saved as soon as its script ends. One that fails keeps the old ones.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

from timing import publish

SECTIONS = {
    "classify": "auto_speed.py",
    "features": "features_speed.py",
    "sparse": "sparse_speed.py",
    "predict": "predict_speed.py",
    "sets": "batch.py many-sets",
    "kernel": "kernel.py --part-filled",
    "few-classes": "kernel.py --classes 2 3 5 9 17",
    "reading": "reading.py --rows 5000000 --kinds plain --repeats 2",
    "calls": "paths.py --nodes 5000 50000 --only models calls",
    "commands": "paths.py --nodes 5000 50000 --only commands formats imports",
    "threads": "threads.py",
    "formats": "reading.py --formats --rows 50000",
    "shapes": "paths.py --nodes 5000 50000 --only shapes",
    "conversions": "paths.py --nodes 100000 1000000 "
    "--only edges objects matrices files labels tables",
}
LIBRARIES = "dwalks numpy scipy scikit-learn scikit-network python-graphblas polars pandas"


def machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES.split())
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of "
        f"{named[1] if named else platform.machine()}, with {memory / 2**30:.0f} GiB of memory.\n"
        f"The versions are Python {platform.python_version()}, {versions}.\n"
    )


def run(name: str) -> bool:
    """Echoes a section's output, and publishes it if the script succeeds."""
    # A limit on BLAS's or OpenMP's threads would slow only the peers.
    unlimited = {key: value for key, value in os.environ.items() if "_NUM_THREADS" not in key}
    script, *arguments = SECTIONS[name].split()
    command, lines = [sys.executable, Path(__file__).with_name(script), *arguments], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=unlimited) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode == 0:
        publish(name, f"    python benchmarks/{SECTIONS[name]}\n" + "".join(lines))
        publish("machine", machine())
    return process.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"all by default: {' '.join(SECTIONS)}")
    names, failed = parser.parse_args().sections or list(SECTIONS), []
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no section {', '.join(sorted(unknown))}: choose from {' '.join(SECTIONS)}")
    for name in names:
        start = time.perf_counter()
        if not run(name):
            failed.append(name)
        print(f"\n{name} took {time.perf_counter() - start:.0f} s", flush=True)
    if failed:
        raise SystemExit(f"failed, and not saved: {' '.join(failed)}")


if __name__ == "__main__":
    main()
