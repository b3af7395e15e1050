"""The sets of a batch job, with their names. Members that the graph lacks do not stop it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from dwalks.errors import InputError
from dwalks.graph.columns import column_names, is_from, named_columns, read_column
from dwalks.graph.graph import Graph
from dwalks.graph.numbering import grouped, number
from dwalks.inputs.membership import Scored
from dwalks.inputs.sets import Missing, SeedSets, resolve_sets
from dwalks.words import counted, examples, warn

_SCORES = ("weight", "score")


def resolve_named_sets(graph: Graph, sets: Any) -> tuple[list[Any], SeedSets, Missing]:
    """Takes a mapping, a list (whose sets are named 0..K-1), or a table of node, set, weight."""
    if hasattr(sets, "columns"):
        sets = _group(sets)
    elif is_from(sets, "pandas", "Series"):
        if twice := sets.index[sets.index.duplicated()].tolist():
            raise InputError(f"a Series of sets names several of them {examples(twice[:1])}")
        sets = dict(sets.items())
    found, missing = resolve_sets(graph, sets)
    names = list(sets if isinstance(sets, Mapping) else range(len(found)))
    if not len(found.members):
        raise InputError(
            f"no member of any set is in the graph: the sets name {examples(missing.ids)} "
            f"and the graph has {graph._ids.examples()}"
            if missing
            else "there are no seeds: give at least one set with a node in it, of a weight above 0"
        )
    if missing:
        distinct = list(dict.fromkeys(missing.ids))
        warn(
            f"the graph lacks {counted(len(distinct), 'member')} of "
            f"{counted(len(np.unique(missing.sets)), 'set')}: {examples(distinct)}"
        )
    if empty := [names[index] for index in np.flatnonzero(found.sizes == 0)]:
        warn(
            f"no member is in the graph, so there are no rows, for {counted(len(empty), 'set')}: "
            f"{examples(empty, 10)}"
        )
    return names, found, missing


def _group(table: Any) -> dict[Any, Any]:
    node_column, set_column = named_columns(table, "node", "set")
    names, (codes,) = number([read_column(set_column, "the sets' names")])
    rows, spans = grouped(codes, len(names))
    members = read_column(node_column, "the sets' nodes").take(rows)
    named = zip(names.to_array().tolist(), spans, strict=True)
    scores = [name for name in column_names(table) or () if str(name).lower() in _SCORES]
    if not scores:
        return {name: members[span] for name, span in named}
    if len(scores) > 1:
        raise InputError(f"the sets have several columns of weights, {examples(scores)}: keep one")
    weights = read_column(table[scores[0]], "the members' weights").take(rows)
    return {name: Scored(members[span], weights[span]) for name, span in named}
