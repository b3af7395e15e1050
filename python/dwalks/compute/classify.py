"""Labels a graph's nodes from its seeds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dwalks._core import walks
from dwalks.compute.auto import blend_lengths
from dwalks.errors import InputError
from dwalks.graph.graph import Graph, as_graph
from dwalks.inputs.labels import Labels, resolve_labels
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.options import Options, Progress, whole_number
from dwalks.results.classification import Classification, Verdict
from dwalks.results.walks import SingleLength, Walks
from dwalks.words import warn

_MUCH_UNREACHED = 0.2


def classify(
    graph: Any,
    labels: Any,
    length: int | Literal["auto"] = "auto",
    priors: Priors = "empirical",
    *,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Classification:
    """Gives each node a class, from a few labelled nodes.

    By default, short D-walks, a diffusion and the neighbours' votes are blended into probabilities,
    with weights that are fitted on hidden seeds; `random_state` decides which are hidden together.
    A whole number as `length` gives the published rule: the largest prior x betweenness wins.

    `labels` maps the seeds to their classes. `priors` is "empirical" (the seed counts), "uniform",
    or a number for each class, as a mapping or in the classes' sorted order.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> dwalks.classify(path, {"a": "red", "d": "blue"}).labels.tolist()
    ['red', 'red', 'blue', 'blue']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    length, random_state = check_length(length), whole_number("random_state", random_state, least=0)
    graph = as_graph(graph)
    labels = resolve_labels(graph, labels)
    shares = resolve_priors(labels, priors)
    with options.showing("Classifying") as shown:
        empirical = isinstance(priors, str) and priors == "empirical"
        result = decide(graph, labels, length, shares, random_state, shown, empirical)
    _warn_if_direction_hurts(result)
    return result


def check_length(length: Any) -> int | Literal["auto"]:
    if not isinstance(length, str):
        return whole_number("length", length, least=2)
    if length != "auto":
        raise InputError(f'length must be "auto" or a whole number, not {length!r}')
    return "auto"


def decide(
    graph: Graph,
    labels: Labels,
    length: int | Literal["auto"],
    priors: NDArray[np.float64],
    random_state: int,
    options: Options,
    empirical: bool = False,
) -> Classification:
    """`classify`, for arguments that have been checked."""
    used = replace(options, progress=False)
    if length == "auto":
        verdict, blend = blend_lengths(graph, labels, priors, random_state, options)
        return Classification(Walks(graph, labels, priors, blend, used, empirical), verdict)
    answer, returned, double = walks.classify(
        graph._core, labels.seed_sets(), priors.tolist(), length, options
    )
    rule, used = SingleLength(length, returned), replace(used, double=double)
    return Classification(Walks(graph, labels, priors, rule, used, empirical), Verdict(*answer))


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
