"""Label a graph's nodes from a few labelled ones, by discriminative random walks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dwalks.errors import DwalksWarning as DwalksWarning
from dwalks.errors import InputError as InputError

if TYPE_CHECKING:
    from dwalks.compute.betweenness import betweenness as betweenness
    from dwalks.compute.classify import classify as classify
    from dwalks.compute.evaluate import evaluate as evaluate
    from dwalks.compute.evaluate_sets import evaluate_sets as evaluate_sets
    from dwalks.compute.explain import explain as explain
    from dwalks.compute.rank import rank as rank
    from dwalks.compute.rank import rank_batches as rank_batches
    from dwalks.graph.graph import Graph as Graph
    from dwalks.inputs.features.files import read_features as read_features
    from dwalks.inputs.graph_files import read_graph as read_graph
    from dwalks.inputs.label_files import read_labels as read_labels
    from dwalks.inputs.set_files import read_sets as read_sets
    from dwalks.results.audit import Audit as Audit
    from dwalks.results.candidate import CandidateExplanation as CandidateExplanation
    from dwalks.results.classification import Classification as Classification
    from dwalks.results.explanation import Explanation as Explanation
    from dwalks.results.labelling import Labelling as Labelling
    from dwalks.results.labelling import Queue as Queue
    from dwalks.results.model import Model as Model
    from dwalks.results.model import load_model as load_model
    from dwalks.results.ranking import Ranking as Ranking
    from dwalks.results.ranking import RankingBatches as RankingBatches
    from dwalks.results.report import Report as Report
    from dwalks.results.set_report import SetReport as SetReport

# Names load on first use, so that `dwalks --help` does not wait for NumPy.
_HOMES = {
    "Graph": "graph.graph",
    "read_features": "inputs.features.files",
    "read_graph": "inputs.graph_files",
    "read_labels": "inputs.label_files",
    "read_sets": "inputs.set_files",
    "betweenness": "compute.betweenness",
    "classify": "compute.classify",
    "evaluate": "compute.evaluate",
    "evaluate_sets": "compute.evaluate_sets",
    "explain": "compute.explain",
    "rank": "compute.rank",
    "rank_batches": "compute.rank",
    "CandidateExplanation": "results.candidate",
    "Classification": "results.classification",
    "Explanation": "results.explanation",
    "Audit": "results.audit",
    "Labelling": "results.labelling",
    "Model": "results.model",
    "load_model": "results.model",
    "Queue": "results.labelling",
    "Ranking": "results.ranking",
    "RankingBatches": "results.ranking",
    "Report": "results.report",
    "SetReport": "results.set_report",
}

__all__ = sorted([*_HOMES, "DwalksWarning", "InputError"])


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
    return __all__
