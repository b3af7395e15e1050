"""Label a graph's nodes from a few labelled ones, by discriminative random walks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dwalks.errors import DwalksWarning, InputError

if TYPE_CHECKING:
    pass

# Names load on first use, so that `dwalks --help` does not wait for NumPy.
_HOMES = {
    "Graph": "graph.graph",
    "read_graph": "inputs.files",
    "read_labels": "inputs.files",
    "read_sets": "inputs.files",
    "betweenness": "compute.betweenness",
    "classify": "compute.classify",
    "evaluate": "compute.evaluate",
    "explain": "compute.explain",
    "rank": "compute.rank",
    "rank_batches": "compute.rank",
    "Classification": "results.classification",
    "Explanation": "results.explanation",
    "Ranking": "results.ranking",
    "RankingBatches": "results.ranking",
    "Report": "results.report",
}

__all__ = ["DwalksWarning", "InputError"]


def __getattr__(name: str) -> Any:
    if name in ("reference", "sklearn"):
        return import_module(f"dwalks.{name}")
    if name == "__version__":
        return import_module("dwalks._core").VERSION
    if name not in _HOMES:
        raise AttributeError(f"module 'dwalks' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"dwalks.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
