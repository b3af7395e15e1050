"""Labels a graph's nodes from its seeds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from numpy.typing import DTypeLike

from dwalks._core import walks
from dwalks.graph.graph import as_graph
from dwalks.inputs.labels import resolve_labels
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.options import Options, Progress, whole_number
from dwalks.results.classification import Classification, Verdict, Walks
from dwalks.words import warn

_MUCH_UNREACHED = 0.2


def classify(
    graph: Any,
    labels: Any,
    length: int,
    priors: Priors = "empirical",
    *,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Classification:
    """Gives each node the class with the largest prior x betweenness.

    `labels` maps the seeds to their classes. `priors` is "empirical" (the seed counts), "uniform",
    or a number for each class, as a mapping or in the classes' sorted order.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> dwalks.classify(path, {"a": "red", "d": "blue"}, length=2).labels.tolist()
    ['red', 'red', 'blue', 'blue']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    length = whole_number("length", length, least=2)
    graph = as_graph(graph)
    labels = resolve_labels(graph, labels)
    shares = resolve_priors(labels, priors)
    with options.showing("Classifying") as shown:
        verdict, returned, double = walks.classify(
            graph._core, labels.seed_sets(), shares.tolist(), length, shown
        )
    used = replace(options, double=double, progress=False)
    result = Classification(Walks(graph, labels, shares, length, returned, used), Verdict(*verdict))
    _warn_if_direction_hurts(result)
    return result


def _warn_if_direction_hurts(result: Classification) -> None:
    if result._walks.graph._core.symmetric:
        return
    counts = result.counts
    unreached = (counts["too_far"] + counts["unreachable"]) / max(len(result) - counts["seed"], 1)
    if unreached > _MUCH_UNREACHED:
        warn(
            f"no walk reaches {unreached:.0%} of the unlabelled nodes, since in a directed graph "
            "it must both arrive from a seed and return to one; read the graph as undirected "
            "(--undirected, or directed=False)"
        )
