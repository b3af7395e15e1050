"""Draws the README's chart from the figures that `kernel.py` and `accuracy.py` saved.

python benchmarks/chart.py [docs/images/peers.png]
"""

import json
import sys

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from timing import RESULTS

OURS = "#1f77b4"
PEER_COLOURS = ["#e08214", "#5aae61", "#9970ab", "#d6604d", "#878787"]
CLASSIFIERS = {
    "diffusion": "scikit-network Diffusion",
    "pagerank": "scikit-network PageRank",
    "harmonic": "NetworkX harmonic",
    "consistency": "NetworkX consistency",
    "poisson": "GraphLearning Poisson",
}


def draw_speed(axes: Axes, seconds: dict[str, dict[str, float]]) -> None:
    peers = {
        "SciPy": "D-walks on SciPy",
        "GraphBLAS": "GraphBLAS, the products alone",
        "scikit-network": "scikit-network Diffusion",
    }
    places = np.arange(len(seconds))
    for index, (peer, name) in enumerate(peers.items()):
        ratios = [times[peer] / times["dwalks"] for times in seconds.values()]
        bars = axes.barh(
            places + 0.27 * index, ratios, 0.25, label=name, color=PEER_COLOURS[2 - index]
        )
        axes.bar_label(bars, fmt="%.1f×", padding=3, fontsize=8)  # noqa: RUF001
    axes.axvline(1, color=OURS, label="dwalks")
    axes.set_yticks(places + 0.27, list(seconds))
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set(
        title="Speed of the kernel at L = 10",
        xlabel="times as long as dwalks",
        ylabel="nodes, arcs, classes",
    )


def draw_accuracy(axes: Axes, rates: dict[str, dict[str, dict[str, float]]]) -> None:
    # A rate without a percent sign is a number of seeds for each class.
    order = sorted(rates, key=lambda rate: rate.endswith("%"))
    rates = {rate if rate.endswith("%") else f"{rate} a class": rates[rate] for rate in order}
    means = [graphs["mean"] for graphs in rates.values()]
    axes.plot(
        list(rates),
        [mean["dwalks"] for mean in means],
        "o-",
        color=OURS,
        lw=3,
        label="dwalks",
        zorder=3,
    )
    for (peer, name), colour in zip(CLASSIFIERS.items(), PEER_COLOURS, strict=True):
        axes.plot(list(rates), [mean[peer] for mean in means], ".-", color=colour, label=name)
    count = len(next(iter(rates.values()))) - 1
    axes.set(
        title=f"Mean accuracy on {count} real graphs", xlabel="nodes labelled", ylabel="percent"
    )


def main() -> None:
    figure = Figure(figsize=(11, 5), layout="constrained")
    speed, accuracy = figure.subplots(1, 2, width_ratios=[5, 4])
    draw_speed(speed, json.loads((RESULTS / "kernel.json").read_text()))
    draw_accuracy(accuracy, json.loads((RESULTS / "accuracy.json").read_text())["real"])
    for axes in (speed, accuracy):
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(
            frameon=False, fontsize=9, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.15)
        )
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "docs/images/peers.png", dpi=120)


if __name__ == "__main__":
    main()
