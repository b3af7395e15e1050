"""Times every public call and command beside a peer or a plain baseline, at several sizes.

python benchmarks/paths.py [--nodes N ...] [--only GROUP ...] [--match TEXT]

The last columns are how many times longer each side takes at the last size than at the one before.
"""

from __future__ import annotations

import argparse
import tempfile
import warnings
from pathlib import Path

from cases.commands import commands, imports
from cases.shapes import calls, shapes
from cases.surroundings import edges, files, labels, matrices, objects, tables
from timing import print_header, print_row, race, short

import dwalks

GROUPS = (commands, calls, shapes, edges, objects, matrices, files, labels, tables, imports)


def main() -> None:
    groups = {group.__name__: group for group in GROUPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[3000, 60_000, 600_000])
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--match", default="", help="only the paths with this in their name")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", dwalks.DwalksWarning)

    sizes = [f"times the peer, {short(nodes)}" for nodes in arguments.nodes]
    print_header("path", "peer", *sizes, f"ms at {short(arguments.nodes[-1])}", "growth", "peer's")
    for group in arguments.only:
        rows: dict[tuple[str, str], list[list[float]]] = {}
        for nodes in arguments.nodes:
            with tempfile.TemporaryDirectory() as folder:
                for path, ours, peer, theirs in groups[group](nodes, Path(folder)):
                    if arguments.match in path:
                        times = race(ours, theirs, rounds=arguments.rounds, seconds=0.2)
                        rows.setdefault((path, peer), []).append(times)
        for names, times in rows.items():
            ratios = (f"{theirs / ours:.1f}" for ours, theirs in times)
            last, before = times[-1], times[-2:][0]
            growth = (f"{now / then:.0f}" for now, then in zip(last, before, strict=True))
            print_row(*names, *ratios, 1e3 * last[0], *growth)


if __name__ == "__main__":
    main()
