"""Cross-validates `classify` on the labelled nodes."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dwalks._core import walks
from dwalks.compute.classify import check_length, make_task
from dwalks.compute.scoring import differences, score
from dwalks.errors import InputError
from dwalks.inputs.priors import Priors
from dwalks.inputs.sets import SeedSets
from dwalks.model.hiding import Keys, id_keys, scramble, stratify
from dwalks.model.network import Network
from dwalks.model.posing import Task
from dwalks.options import Options, Progress, whole_number
from dwalks.results.report import LengthScore, Report
from dwalks.results.walks import hold_out, without

_LENGTHS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48]
# The fixed lengths cost more than all else, and this many nodes measure them to within a point.
_ENOUGH_SWEPT = 10_000
# The labelled nodes are compared with about this many others.
_ENOUGH_OTHERS = 50_000
# Folds that share a pass fill its tiles better.
_FOLDS_PER_SWEEP = 8
# Beside its probabilities: keys, folds, answers, and its place in the sets of a sweep.
_BYTES_PER_LABEL = 250
# For the progress bar: sweeping a fold takes about this many times as long as classifying it.
_SWEEP_COST = 3


def evaluate(
    graph: Any,
    labels: Any,
    length: int | Literal["auto"] = "auto",
    priors: Priors = "empirical",
    *,
    features: Any = None,
    folds: int = 5,
    random_state: int = 0,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Report:
    """Measures how well `classify` recovers labels that are hidden from it.

    The labelled nodes are split into `folds` parts, each class evenly, and each part is classified
    from the others. The fit and the empirical priors see only those others. A class's only seed is
    never hidden. The remaining options are those of `classify`.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(range(99), range(1, 100))
    >>> report = dwalks.evaluate(path, {node: "ab"[node // 50] for node in [*range(40), 98, 99]})
    >>> report.accuracy, round(report.baseline, 2)
    (1.0, 0.95)
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    length, folds = check_length(length), whole_number("folds", folds, least=2)
    task = make_task(graph, labels, length, priors, features, random_state, options)
    labels = task.labels
    counts = np.bincount(labels.codes, minlength=len(labels.classes))
    if np.count_nonzero(counts > 1) < 2:
        raise InputError(
            "evaluate needs two classes with at least two labelled nodes each in the graph: one "
            "seed a class cannot be tested, since hiding the seed removes the class"
        )
    is_tested = counts[labels.codes] > 1
    nodes, truth = labels.positions[is_tested], labels.codes[is_tested]
    keys = id_keys(task.graph._ids, labels.positions, task.random_state)
    folds, parts = min(folds, len(nodes)), np.full(len(keys), -1)
    # Other keys than the model's own, whose folds would otherwise echo these.
    parts[is_tested] = stratify(scramble(keys[is_tested], 0), truth, folds)
    swept = min(folds, math.ceil(folds * _ENOUGH_SWEPT / len(nodes)))
    own_bytes = len(nodes) * (len(counts) * np.dtype(dtype).itemsize + _BYTES_PER_LABEL)
    with (
        options.setting_aside(own_bytes, "evaluate's own tables") as rest,
        rest.showing("Evaluating") as shown,
    ):
        stages = shown.stages([100 * folds, 100 * _SWEEP_COST * swept])
        held, support = hold_out(task._replace(options=next(stages)), length, parts)
        by_length = _sweep(task._replace(options=next(stages)), parts, swept, keys)
    degrees, others = _degrees(task), _unlabelled(task)
    measures = {"degree": (degrees[nodes], degrees[others])}
    if support is not None:
        measures["support"] = held.support, support[others]
    given = {"length": length, "folds": folds, "differences": list(differences(measures))}
    return score(truth, held, labels.classes.tolist(), counts, by_length, **given)


def _sweep(task: Task, parts: NDArray[Any], folds: int, keys: Keys) -> list[LengthScore]:
    """How the published rule does at each length, on a sample of each of the first `folds`."""
    hidden = (np.flatnonzero(parts == fold) for fold in range(folds))
    picks = [seeds[np.argsort(keys[seeds])[:_ENOUGH_SWEPT]] for seeds in hidden]
    groups = [range(folds)[at : at + _FOLDS_PER_SWEEP] for at in range(0, folds, _FOLDS_PER_SWEEP)]
    found, stages = [], task.options.stages([100 * len(group) for group in groups])
    for group, options in zip(groups, stages, strict=True):
        tasks = [without(task, parts == fold) for fold in group]
        sets = SeedSets.join([own.labels.seed_sets() for own in tasks])
        priors = [prior for own in tasks for prior in own.priors.tolist()]
        asked = [task.labels.positions[picks[fold]].tolist() for fold in group]
        found += walks.choices(task.graph._core, sets, priors, asked, _LENGTHS, options)[0]
    truth = task.labels.codes[np.concatenate(picks)]
    return [
        LengthScore(length, float((codes == truth).mean()), float((codes >= 0).mean()))
        for length, codes in zip(_LENGTHS, np.hstack(found), strict=True)
    ]


def _unlabelled(task: Task) -> NDArray[np.intp]:
    nodes = np.delete(np.arange(task.graph.node_count), task.labels.positions)
    if len(nodes) <= _ENOUGH_OTHERS:
        return nodes
    return nodes[id_keys(task.graph._ids, nodes) < np.uint64(2**64 // len(nodes) * _ENOUGH_OTHERS)]


def _degrees(task: Task) -> NDArray[Any]:
    """The number of each node's edges, in or out."""
    network = Network(task.graph._core, replace(task.options, progress=False))
    counts = network.counts if network.symmetric else network.counts + network.reversed().counts
    return np.take(counts, network.order()[1])
