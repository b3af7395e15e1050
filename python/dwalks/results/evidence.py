"""What the walks of one class, and the neighbours, say about one node."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks._core import explain as core
from dwalks._core.graph import CoreGraph
from dwalks.errors import InputError
from dwalks.graph.ids import Ids
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options, whole_number
from dwalks.outputs.explanation_scene import OtherSeeds


class Walk(NamedTuple):
    """A D-walk through the node."""

    path: tuple[Any, ...]
    """Its nodes, from a seed to a seed."""
    probability: float
    """That a walk from a random seed of the class takes just this path."""
    share: float
    """Its part of the node's betweenness."""


class Neighbour(NamedTuple):
    node: Any
    share: float
    """Its edge's part of the weight of the node's edges, as the model counts them."""
    arcs: str | None
    """On a directed graph: "in" if its arc comes to the node, "out", or "both"."""
    is_seed: bool
    label: Any
    """None if it has none."""
    winner: float
    """Its own probability of the class that the node gets."""
    runner_up: float


@dataclass(frozen=True)
class Evidence:
    """One class's case for a node. `starts` adds up to `betweenness`, and so does `ends`."""

    label: Any
    probability: float
    betweenness: float
    starts: dict[Any, float]
    """Each seed's part, the largest first. A seed with no part is left out."""
    ends: dict[Any, float]
    walks: tuple[Walk, ...]
    """The most probable walks through the node, in order."""
    free: dict[Any, float] = field(default_factory=dict)
    """Under "auto", each seed's fraction of the class's free walks that come to the node."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles of 0.1.0 have a cache, and no free walks."""
        vars(self).update({"free": {}} | state)
        vars(self).pop("_by_position", None)
        vars(self).update(starts=dict(self.starts), ends=dict(self.ends))

    def leading_seeds(self, count: int) -> list[Any]:
        """The seeds with the largest part in the walks. D-walks and free walks count alike."""

        def part(seed: Any) -> float:
            both_ends = self.starts.get(seed, 0) + self.ends.get(seed, 0)
            return both_ends / (2 * self.betweenness or 1) + self.free.get(seed, 0)

        return heapq.nlargest(count, self.starts | self.ends | self.free, key=part)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, with every seed that has a share."""
        walks = [walk._asdict() | {"path": list(walk.path)} for walk in self.walks]
        shares = {
            name: [{"seed": seed, "share": share} for seed, share in getattr(self, name).items()]
            for name in ("starts", "ends", "free")
        }
        return vars(self) | shares | {"walks": walks}

    def _fractions(self, seeds: Iterable[Any], noun: str) -> dict[Any, tuple[float, ...]]:
        """Each seed's fractions of the starts, the ends and the free walks; then the others'."""
        rests, whole = (dict(self.starts), dict(self.ends), dict(self.free)), self.betweenness or 1
        parts = {seed: [rest.pop(seed, 0) for rest in rests] for seed in seeds}
        if count := len(set().union(*rests)):
            parts[OtherSeeds(self.label, count, noun)] = [sum(rest.values()) for rest in rests]
        return {
            seed: (start / whole, end / whole, free) for seed, (start, end, free) in parts.items()
        }


def check_top(top: Any) -> int:
    if (count := whole_number("top", top, least=1)) > core.MAX_WALKS:
        raise InputError(f"top must be at most {core.MAX_WALKS}, not {count}")
    return count


class Tracer(NamedTuple):
    """Finds the walks through one node of a graph."""

    graph: CoreGraph
    ids: Ids
    position: int
    top: int
    options: Options

    def evidence(
        self,
        sets: SeedSets,
        chances: Sequence[tuple[Any, float]],
        length: int,
        returned: Sequence[float] = (),
    ) -> Iterator[Evidence]:
        """For each set, with its label and probability. Knowing its Z saves a pass."""
        known = [returned[index] if returned else None for index in range(len(chances))]
        traced = core.evidence(
            self.graph, sets, known, self.position, length, self.top, self.options
        )
        for (label, chance), (whole, *sides, found) in zip(chances, traced, strict=True):
            starts, ends = (by_seed(self.ids, seeds, parts * whole) for seeds, parts in sides)
            walks = (Walk(self.path(path), odds, part * whole) for path, odds, part in found)
            yield Evidence(label, chance, whole, starts, ends, tuple(walks))

    def path(self, positions: Any) -> tuple[Any, ...]:
        return tuple(self.ids.take(np.array(positions, np.int64)).tolist())


class Shares(dict[Any, float]):
    """Opens the `starts` and `ends` in a pickle of 0.1.0."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(by_seed(state["_ids"], state["_positions"], state["_shares"]))


def by_seed(ids: Ids, positions: NDArray[Any], shares: NDArray[Any]) -> dict[Any, float]:
    order = np.lexsort((positions, -shares))
    return dict(zip(ids.take(positions[order]).tolist(), shares[order].tolist(), strict=True))
