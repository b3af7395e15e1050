"""Collections of node ids, as the seed sets that the core reads."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.cached import cached_property
from dwalks.errors import InputError
from dwalks.graph.columns import (
    Column,
    as_objects,
    column_names,
    is_from,
    named_columns,
    object_array,
    read_column,
)
from dwalks.graph.graph import Graph
from dwalks.graph.matching import refuse_twins
from dwalks.graph.numbering import grouped, number
from dwalks.graph.sides import sides_of, with_sides
from dwalks.inputs.membership import Scored, read_members
from dwalks.words import counted, examples, warn

_SETS_AT_ONCE = 256
_SCORES = ("weight", "score")


@dataclass(frozen=True)
class SeedSets:
    """Set `k` is `members[offsets[k]:offsets[k + 1]]`, as positions. Repeats do no harm."""

    offsets: NDArray[np.int64]
    members: NDArray[np.int64]
    weights: NDArray[np.float64] | None = None
    """Above 0, one for each member. None if all count alike."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The set of each member."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def places(self) -> NDArray[np.int64]:
        """Each member's place in its set, from 0."""
        return np.arange(len(self.members)) - self.offsets[self.owners]

    def span(self, index: int) -> builtins.slice:
        return slice(self.offsets[index], self.offsets[index + 1])

    def totals(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each set, the sum of a value for each member."""
        return np.bincount(self.owners, values, len(self)).astype(float, copy=False)

    def relative_weights(self) -> NDArray[Any]:
        """In each set they add up to its effective size, which is its size if they are equal."""
        if self.weights is None:
            return np.ones(len(self.members))
        largest = np.zeros(len(self))
        np.maximum.at(largest, self.owners, self.weights)
        weights = self.weights / largest[self.owners]
        total, squares = (self.totals(values)[self.owners] for values in (weights, weights**2))
        return np.asarray(weights * total / squares)

    @classmethod
    def join(cls, parts: Sequence[SeedSets]) -> SeedSets:
        """The parts all have weights, or none has."""
        sizes = np.concatenate([part.sizes for part in parts])
        members = np.concatenate([part.members for part in parts])
        weights = [part.weights for part in parts if part.weights is not None]
        return cls(_offsets(sizes), members, np.concatenate(weights) if weights else None)

    def slice(self, start: int, stop: int) -> SeedSets:
        offsets = self.offsets[start : stop + 1]
        return self._picked(offsets - offsets[0], slice(offsets[0], offsets[-1]))

    def take(self, indices: NDArray[Any]) -> SeedSets:
        """The sets with these indices."""
        sizes = self.offsets[indices + 1] - self.offsets[indices]
        offsets = _offsets(sizes)
        shifts = np.repeat(self.offsets[indices] - offsets[:-1], sizes)
        return self._picked(offsets, np.arange(offsets[-1]) + shifts)

    def where(self, is_kept: NDArray[np.bool_] | bool) -> SeedSets:
        """The same sets, with only some of the members."""
        slots = np.flatnonzero(np.broadcast_to(is_kept, self.members.shape))
        return self._picked(slots.searchsorted(self.offsets), slots)

    def sorted_by(self, *keys: NDArray[Any]) -> SeedSets:
        """Each set's members in the order of these keys, of which the last comes first."""
        return self._picked(self.offsets, np.lexsort((*keys, self.owners)))

    def distinct(self) -> SeedSets:
        """Each set's members once and in order, with the largest of their weights."""
        if len(self) > _SETS_AT_ONCE:
            starts = range(0, len(self), _SETS_AT_ONCE)
            return self.join([self.slice(at, at + _SETS_AT_ONCE).distinct() for at in starts])
        cells = self.owners * (self.members.max(initial=0) + 1) + self.members
        order = np.argsort(cells) if self.weights is None else np.lexsort((-self.weights, cells))
        return self._picked(self.offsets, order).where(np.diff(cells[order], prepend=-1) > 0)

    def _picked(self, offsets: NDArray[Any], slots: Any) -> SeedSets:
        weights = None if self.weights is None else self.weights[slots]
        return SeedSets(offsets, self.members[slots], weights)


@dataclass(frozen=True)
class Missing:
    """The members that are not in the graph. It is false if there are none."""

    ids: NDArray[Any]
    sets: NDArray[np.int64]
    """The set that names each of `ids`."""

    def __len__(self) -> int:
        return len(self.ids)


def resolve_sets(graph: Graph, collections: Any) -> tuple[SeedSets, Missing]:
    """Finds the members of K sets, or of a mapping's values. `read_members` says what a set is."""
    if isinstance(collections, str | bytes) or not isinstance(collections, Iterable):
        raise InputError(f"the sets must be a list of collections of ids, not {collections!r:.60}")
    given = collections.values() if isinstance(collections, Mapping) else collections
    read = [read_members(graph, members) for members in given]
    sets = [members for members, _ in read]
    if sides_of(graph._ids):
        sets = [with_sides(graph._ids, members, "the members of a set") for members in sets]
    column, offsets = _concatenate(sets), _offsets(list(map(len, sets)))
    kind = column.values.dtype.kind
    has_flags = kind == "b" or (kind == "O" and bool in map(type, as_objects(column.values)))
    if has_flags and graph._ids.kind != "object":
        raise InputError(
            f"a set is a collection of ids, or a mask of all {graph.node_count:,} of graph.nodes"
        )
    weights = None
    if any(own is not None for _, own in read):
        weights = np.concatenate([np.ones(len(ids)) if own is None else own for ids, own in read])
    found = SeedSets(offsets, graph._ids.find(column), weights)
    absent = np.flatnonzero(found.members < 0)
    missing = Missing(object_array(column.take(absent)), offsets.searchsorted(absent, "right") - 1)
    if missing:
        refuse_twins(graph._ids, missing.ids, "the sets")
        found = found.where(found.members >= 0)
    return found, missing


def warn_of_unused_weights(sets: SeedSets, score: str) -> None:
    if sets.weights is not None and (sets.relative_weights() != 1).any():
        warn(f"{score} counts all members alike: only the default score of rank weighs them")


def _offsets(sizes: Any) -> NDArray[np.int64]:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def _concatenate(sets: list[Any]) -> Column:
    filled = [members for members in sets if len(members)]
    if len(kinds := {getattr(ids, "dtype", None) for ids in filled}) == 1 and None not in kinds:
        return read_column(np.concatenate(filled), "a set")
    lists = (as_objects(ids) if isinstance(ids, np.ndarray) else ids for ids in filled)
    return read_column(chain.from_iterable(lists), "a set")


def resolve_named_sets(graph: Graph, sets: Any) -> tuple[list[Any], SeedSets, Missing]:
    """The sets of a batch job, with their names. Members that the graph lacks do not stop it.

    It takes a mapping, a list (whose sets are named 0..K-1), or a table of node, set and weight.
    """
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
