"""Labels a graph's nodes from its seeds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dwalks.errors import InputError
from dwalks.graph.graph import Graph, as_graph
from dwalks.inputs.features import resolve_features
from dwalks.inputs.labels import Labels, resolve_labels, warn_of_extra_nodes
from dwalks.inputs.priors import Priors, resolve_priors
from dwalks.model.posing import Task, with_isolated
from dwalks.model.verdict import PREDICTED
from dwalks.options import Options, Progress, whole_number
from dwalks.results.classification import Classification
from dwalks.results.walks import Length, decide
from dwalks.words import counted, examples, warn

_MUCH_UNREACHED = 0.2
# A region is worth a warning if it has this share of the nodes, and half its evidence is doubted.
_LARGE_REGION, _LEAST_REGION, _LOW_TRUST = 0.03, 20, 0.5


def classify(
    graph: Any,
    labels: Any,
    length: int | Literal["auto"] = "auto",
    priors: Priors = "empirical",
    *,
    features: Any = None,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Classification:
    """Gives each node a class, from a few labelled nodes.

    By default, D-walks, the neighbours' votes, the graph's shape and any `features` are weighed
    into probabilities, by a fit on hidden seeds; `random_state` decides which are hidden together.
    A whole number as `length` gives the published rule: the largest prior x betweenness wins.

    `labels` maps the seeds to their classes. `priors` is "empirical" (the seed counts), "uniform",
    or a number for each class, as a mapping or in the classes' sorted order. `features` is a
    matrix with a row for each of `graph.nodes`, or a table keyed by id.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> dwalks.classify(path, {"a": "red", "d": "blue"}).labels.tolist()
    ['red', 'red', 'blue', 'blue']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    length = check_length(length)
    task = make_task(graph, labels, length, priors, features, random_state, options)
    return run_task(task, length)


def run_task(task: Task, length: Length) -> Classification:
    with task.options.showing("Classifying") as options:
        result = Classification(*decide(task._replace(options=options), length))
    (_warn_of_low_support if length == "auto" else _warn_if_direction_hurts)(result)
    return result


def make_task(
    graph: Any,
    labels: Any,
    length: Length,
    priors: Priors,
    features: Any,
    random_state: int,
    options: Options,
) -> Task:
    """A node that has features but no edge joins the graph, so that they can label it."""
    random_state = whole_number("random_state", random_state, least=0)
    graph = as_graph(graph)
    labels = resolve_labels(graph, labels, quiet=features is not None)
    if features is not None:
        if length != "auto":
            raise InputError(
                'a fixed length uses links alone: to use features, leave length at "auto"'
            )
        features = resolve_features(graph, features, labels)
        # A result reads them again later, when the user may have changed their own array.
        features = replace(features, matrix=features.matrix.copy())
        if len(features.extra_ids):
            graph, labels = _with_nodes(graph, labels, features.extra_ids)
            features = replace(features, extra_ids=features.extra_ids[:0])
        warn_of_extra_nodes(labels)
    if length == "auto" and (labels.codes == labels.codes[0]).all():
        only = examples(labels.classes[labels.codes[:1]].tolist())
        raise InputError(
            f"every seed in the graph is of class {only}, "
            "so there is nothing to tell it from: label some nodes of another class, or use rank "
            "to list the nodes that are most like these"
        )
    shares = resolve_priors(labels, priors)
    empirical = isinstance(priors, str) and priors == "empirical"
    return Task(graph, labels, features, shares, empirical, random_state, options)


def _with_nodes(graph: Graph, labels: Labels, extra: NDArray[Any]) -> tuple[Graph, Labels]:
    core = with_isolated(graph, len(extra))
    graph = Graph._from_core(core, graph._ids.extended(extra), graph.directed)
    found = graph._ids.find(labels.extra_ids)
    joining = np.flatnonzero((found >= 0) & (labels.extra_codes >= 0))
    joining = joining[np.argsort(found[joining])]
    return graph, replace(
        labels,
        positions=np.append(labels.positions, found[joining]),
        codes=np.append(labels.codes, labels.extra_codes[joining]),
        extra_ids=labels.extra_ids[found < 0],
        extra_codes=labels.extra_codes[found < 0],
    )


def check_length(length: Any) -> Length:
    if not isinstance(length, str):
        return whole_number("length", length, least=2)
    if length != "auto":
        raise InputError(f'length must be "auto" or a whole number, not {length!r}')
    return "auto"


def _warn_of_low_support(result: Classification) -> None:
    fitted = result._walks.fitted
    trust, support = fitted.head.trust, fitted.support
    if not len(low := trust.supports[trust.trusts <= _LOW_TRUST]):
        return
    predicted = result._verdict.statuses[: len(support)] == PREDICTED
    region = np.flatnonzero(predicted & (support <= low[-1] / trust.typical))
    if len(region) >= max(_LARGE_REGION * np.count_nonzero(predicted), _LEAST_REGION):
        furthest = result._ids.take(region[np.argpartition(support[region], 4)[:4]]).tolist()
        warn(
            f"{counted(len(region), 'node')}, such as {examples(furthest)}, lie much further from "
            "the seeds than seeds do from each other, and may be of a class without seeds. Their "
            "confidence is lowered. Label a few of the nodes with the least support "
            "(result.support, or --scores support)"
        )


def _warn_if_direction_hurts(result: Classification) -> None:
    if result._walks.task.graph._core.symmetric:
        return
    counts = result.counts
    unreached = (counts["too_far"] + counts["unreachable"]) / max(len(result) - counts["seed"], 1)
    if unreached > _MUCH_UNREACHED:
        warn(
            f"no walk reaches {unreached:.0%} of the unlabelled nodes, since in a directed graph "
            "it must both arrive from a seed and return to one; read the graph as undirected "
            "(--undirected, or directed=False)"
        )
