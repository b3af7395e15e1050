"""The default `classify` on a SciPy matrix, tuning included, beside scikit-network's default.

python benchmarks/auto_speed.py [NODES,ARCS,CLASSES,SEED_SHARE ...]
"""

import sys

import peers
from generate import hide, planted
from timing import print_header, print_row, race, short

import dwalks

CASES = [
    "200000,1000000,3,0.01",
    "200000,2000000,9,0.01",
    "200000,2400000,40,0.1",
    "500000,5000000,10,0.5",
    "1000000,6000000,7,0.001",
    "1000000,20000000,3,0.01",
    "1000000,20000000,16,0.1",
    "1000000,20000000,40,0.01",
]


def measure(nodes: int, arcs: int, classes: int, share: float) -> None:
    matrix, truth = planted(nodes, arcs, classes)
    labels, answers = hide(truth, share), {}
    diffusion = peers.diffusion(matrix, labels)
    own, peer = race(
        lambda: answers.update(own=dwalks.classify(matrix, labels).labels),
        lambda: answers.update(peer=diffusion()),
        rounds=2,
    )
    right = (f"{(found == truth)[labels < 0].mean():.1%}" for found in answers.values())
    print_row(short(nodes), short(arcs), classes, f"{share:.1%}", own, peer, peer / own, *right)


def main() -> None:
    times = "dwalks, s", "scikit-network, s", "times faster"
    print_header("nodes", "arcs", "classes", "seeds", *times, "our accuracy", "theirs")
    for case in sys.argv[1:] or CASES:
        *sizes, share = case.split(",")
        measure(*map(int, sizes), float(share))


if __name__ == "__main__":
    main()
