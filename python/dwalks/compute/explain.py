"""Explains one node's class."""

from __future__ import annotations

from typing import Any, Literal

from numpy.typing import DTypeLike

from dwalks.compute.classify import check_length, make_task, run_task
from dwalks.graph.matching import locate
from dwalks.inputs.priors import Priors
from dwalks.options import Options, Progress
from dwalks.results.evidence import check_top
from dwalks.results.explanation import Explanation


def explain(
    graph: Any,
    labels: Any,
    node: Any,
    length: int | Literal["auto"] = "auto",
    priors: Priors = "empirical",
    *,
    features: Any = None,
    top: int = 5,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Explanation:
    """Says why `classify` gives a node its class: by which evidence, which seeds and which walks.

    A seed is classified with its label hidden. `top` is the number of seeds, walks, neighbours and
    columns to show. The other options are those of `classify`. To explain several nodes, classify
    once and call `result.explain(node)`.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> why = dwalks.explain(path, {"a": "red", "d": "blue"}, "b", length=4)
    >>> why.label, list(why.winner.starts), why.winner.walks[0].path
    ('red', ['a'], ('a', 'b', 'a'))
    """
    options, length = Options.parse(dtype, threads, max_memory, progress), check_length(length)
    task = make_task(graph, labels, length, priors, features, random_state, options)
    # A typing mistake should not cost a fit.
    check_top(top)
    locate(task.graph._ids.extended(task.labels.extra_ids), node)
    return run_task(task, length).explain(node, top=top)
