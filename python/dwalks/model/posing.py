"""Turns a graph and its labels into a `Problem`, in which no order of rows or names is left."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dwalks._core.graph import CoreGraph
from dwalks.graph.graph import Graph
from dwalks.inputs.features import Features
from dwalks.inputs.labels import Labels
from dwalks.model.edge_weights import choose_power
from dwalks.model.effort import Effort
from dwalks.model.hiding import Keys, group_order, id_numbers, scramble
from dwalks.model.network import Network, Table
from dwalks.model.problem import Problem
from dwalks.model.workers import Workers
from dwalks.options import Options

_SAMPLE = 2000


class Task(NamedTuple):
    graph: Graph
    labels: Labels
    features: Features | None
    """With a row for each of the graph's nodes, and no others."""
    priors: Table
    empirical: bool
    """Whether the user left the classes' sizes to the seeds, which `priors` then count."""
    random_state: int
    options: Options


def pose(task: Task, workers: Workers) -> Problem:
    graph, labels = task.graph, task.labels
    present = task.features.present if task.features else None
    options, count = replace(task.options, progress=False), graph.node_count
    numbers = id_numbers(graph._ids, np.arange(count))
    given = Network(graph._core, options)
    nodes, rows = given.order()
    undirected = given.derive(True, 1)
    hops = undirected.hops(rows[labels.positions].astype(np.int64))
    reached = hops >= 0 if present is None else (hops >= 0) | present[nodes]
    # Trees turn rounding into jumps, so with features even the order of summing is the ids'.
    is_shuffled = present is not None and (np.diff(numbers.view(np.int64)) < 0).any()
    if is_shuffled or 2 * np.count_nonzero(reached) < count:
        is_kept = undirected.hops(np.flatnonzero(reached)) >= 0
        given, kept = _subgraph(graph, np.flatnonzero(is_kept[rows]), numbers, options)
        undirected, nodes = given.derive(True, 1), kept[given.order()[0]]
        hops, reached = hops[rows[nodes]], reached[rows[nodes]]
        rows = np.full(count, -1, np.int32)
        rows[nodes] = np.arange(len(nodes))
    keys = np.empty(count, np.uint64)
    workers.map(lambda part: np.copyto(keys[part], scramble(numbers[part], 0)), count, 4)

    by_key = np.argsort(seed_keys := keys.take(labels.positions))
    seeds, found, seed_keys = labels.positions[by_key], labels.codes[by_key], seed_keys[by_key]
    classes = np.flatnonzero(np.bincount(found))
    codes = classes.searchsorted(found)
    order = group_order(seed_keys, codes, len(classes))
    seeds, codes = rows[seeds].astype(np.int64), np.argsort(order)[codes]

    power, network = choose_power(given, undirected, seeds, codes)
    size = int(np.count_nonzero(reached))
    chance = min(_SAMPLE / max(size - len(seeds), 1), 0.999999)
    bound = np.uint64(chance * 2**64)
    sample = np.sort(
        np.concatenate(workers.map(lambda part: rows[part][keys[part] < bound], count, 1))
    )
    sample = sample[(sample >= 0) & reached[sample]].astype(np.int64)

    def total(values: Table) -> float:
        sums = workers.map(
            lambda part: values[part].sum(dtype=float, where=reached[part]), len(values), 1
        )
        return float(sum(sums))

    arcs = total(network.counts)
    return Problem(
        network=network,
        arcs=None if given.symmetric else given.derive(False, power),
        nodes=nodes,
        rows=rows,
        node_keys=keys,
        reached=reached,
        volume=total(network.degrees) if network.weighted else arcs,
        sample=sample[hops[sample] != 0],
        seeds=seeds,
        seed_keys=seed_keys,
        codes=codes,
        classes=classes[order],
        shares=(np.bincount(codes) / len(codes)).astype(network.dtype),
        power=power,
        unit=given.weight_scale()[0],
        effort=Effort.choose(hops[sample], size, int(arcs), np.bincount(codes)),
        workers=workers,
    )


def with_isolated(graph: Graph, count: int) -> CoreGraph:
    """The graph, and then so many nodes without an edge."""
    offsets, targets, weights = graph._to_arrays()
    return CoreGraph.from_csr(np.pad(offsets, (0, count), "edge"), targets, weights, True)


def _subgraph(graph: Graph, kept: Table, numbers: Keys, options: Options) -> tuple[Network, Table]:
    """Some whole components, with their nodes in the order of the ids; and those nodes."""
    kept = kept[np.argsort(numbers[kept].view(np.int64))]
    ranks = np.full(graph.node_count, -1, np.int32)
    ranks[kept] = np.arange(len(kept))
    offsets, targets, weights = graph._to_arrays()
    sources = np.repeat(ranks, np.diff(offsets))
    inside = sources >= 0
    weights = None if weights is None else weights[inside]
    core = CoreGraph.from_edges(len(kept), sources[inside], ranks[targets[inside]], weights, True)
    return Network(core, options), kept
