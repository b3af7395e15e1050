"""The default `classify` on a SciPy matrix, tuning included, beside scikit-network's default.

python benchmarks/auto_speed.py [NODES,ARCS,CLASSES,SEED_SHARE ...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from generate import hide, planted
from scipy import sparse
from sknetwork.classification import DiffusionClassifier

import dwalks

CASES = [
    "200000,1000000,3,0.01",
    "200000,2400000,40,0.1",
    "500000,5000000,10,0.5",
    "1000000,6000000,7,0.001",
    "1000000,20000000,3,0.01",
    "1000000,20000000,16,0.1",
    "1000000,20000000,40,0.01",
]
REPEATS = 3


def ours(matrix: sparse.csr_matrix, labels: np.ndarray) -> np.ndarray:
    return dwalks.classify(matrix, labels).labels


def theirs(matrix: sparse.csr_matrix, labels: np.ndarray) -> np.ndarray:
    return DiffusionClassifier().fit_predict(matrix, labels)


def best_time(run: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        labels = run()
        times.append(time.perf_counter() - start)
    return min(times), labels


def main() -> None:
    print("| nodes | arcs | classes | seeds | dwalks | scikit-network | ratio | accuracies |")
    print("|---" * 8 + "|")
    for case in sys.argv[1:] or CASES:
        *sizes, share = case.split(",")
        nodes, arcs, classes = map(int, sizes)
        matrix, truth = planted(nodes, arcs, classes)
        matrix, labels = sparse.csr_matrix(matrix), hide(truth, float(share))
        (own, own_labels), (peer, peer_labels) = (
            best_time(partial(method, matrix, labels)) for method in (ours, theirs)
        )
        right = [(found == truth)[labels < 0].mean() for found in (own_labels, peer_labels)]
        print(
            f"| {nodes:,} | {matrix.nnz:,} | {classes} | {float(share):.1%} | {own:.2f} s "
            f"| {peer:.2f} s | {peer / own:.1f}x | {right[0]:.1%}, {right[1]:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
