"""The result of `explain`, and what it says."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from dwalks.extras import require
from dwalks.outputs.atomic import PathLike
from dwalks.outputs.document import ARROW, Block, Heading, listing
from dwalks.results.base import Document
from dwalks.results.evidence import Evidence, Neighbour, Walk
from dwalks.words import counted, percent, quoted

_LONGEST_PATH = 24
# What each term means, and the part of an explanation that shows what is behind it.
_TERMS = {
    "prior": ("how likely the two classes are before any evidence", ""),
    "walks": ("the walks that come from their seeds", "walks"),
    "neighbours": ("the classes of its neighbours", "neighbours"),
    "wider neighbourhood": ("the classes a few steps away", "walks"),
    "shared neighbours": ("the seeds that have the same neighbours", "walks"),
    "which classes link": ("whose seeds have a like mix of classes around them", "neighbours"),
    "arcs in": ("the classes of the nodes whose arcs come to it", "neighbours"),
    "arcs out": ("the classes of the nodes that its arcs go to", "neighbours"),
    "degree": ("its number of edges", ""),
    "place in the graph": ("its community, and the degrees and triangles around it", ""),
    "own features": ("its own columns", "columns"),
    "neighbours' features": ("the features of the nodes around it", "columns"),
    "features together": ("combinations of its features and theirs", "columns"),
    "few seeds": ("the fit had too few seeds to be sure of its weights", ""),
    "low support": ("it lies further from the seeds than hidden seeds did", ""),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Document):
    """Why a node has its class, or why it has none. Print it, `plot` it, or export it.

    `label`, `confidence` and `status` are those that `classify` gives the node.
    """

    node: Any
    label: Any = None
    confidence: float | None = None
    status: str
    length: int | None = None
    """The most steps in the walks that the betweenness and its shares count."""
    blended: bool = False
    """Whether the probabilities are those of `length="auto"`, which weighs more than the walks."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """The log odds of the winner against the runner-up, as a sum over the kinds of evidence."""
    classes: tuple[Evidence, ...] = ()
    """The winner and the runner-up; with a seed hidden, also its own class if that is neither."""
    neighbours: tuple[Neighbour, ...] = ()
    """Under "auto", those that pull hardest between the winner and the runner-up."""
    columns: Mapping[str, float] = field(default_factory=dict)
    """The columns of the features that counted most, with their effect on the log odds."""
    hidden: Explanation | None = None
    """For a seed, what the graph says without its label."""
    reason: str | None = None
    """Why there is no label, or no walk to show for it."""
    shortest_walk: tuple[Any, ...] | None = None
    """Where `length` allows no walk through the node, one that needs the fewest steps."""
    seed_labels: Mapping[Any, Any] = field(default_factory=dict)
    """The class of each seed on the listed walks."""
    directed: bool = False
    top: int = 5
    """How many seeds, walks, neighbours and columns are shown."""
    title: str | None = None
    """For a candidate of a set, its verdict. Then `terms` add up to the logarithm of its score."""
    _labels: tuple[Any, ...] = field(default=(), compare=False)
    """All the classes of the result, which decide the colours."""

    @property
    def winner(self) -> Evidence | None:
        return self.classes[0] if self.classes else None

    @property
    def runner_up(self) -> Evidence | None:
        return self.classes[1] if len(self.classes) > 1 else None

    @property
    def needed_length(self) -> int | None:
        """The steps of `shortest_walk`."""
        return len(self.shortest_walk) - 1 if self.shortest_walk else None

    @property
    def nearest_seed(self) -> Any:
        """The nearer end of `shortest_walk`."""
        if not (walk := self.shortest_walk):
            return None
        return walk[0] if 2 * walk.index(self.node) < len(walk) else walk[-1]

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain lists and dicts, with None for an infinite term."""
        names = "node", "label", "confidence", "status", "length", "blended", "reason"
        terms = {name: part if math.isfinite(part) else None for name, part in self.terms.items()}
        return {name: getattr(self, name) for name in (*names, "nearest_seed", "needed_length")} | {
            "terms": terms,
            "columns": dict(self.columns),
            "neighbours": [neighbour._asdict() for neighbour in self.neighbours],
            "shortest_walk": list(self.shortest_walk) if self.shortest_walk else None,
            "classes": [evidence.to_dict() for evidence in self.classes],
            "hidden": self.hidden.to_dict() if self.hidden else None,
        }

    def plot(self, path: PathLike | None = None) -> Any:
        """Draws the terms and the walks, and returns the figure. It needs the extra `plot`.

        With `path`, the picture is also saved there, as PNG, SVG or PDF.
        """
        require("matplotlib", extra="plot")
        from dwalks.outputs.explanation_plot import plot

        why = self.hidden or self
        caption = " ".join([*self._reasons(), why._how_to_read()])
        return plot(why, self._headline(), why._charts(), caption, path)

    def _plain(self) -> dict[str, Any]:
        classes = [vars(own) | {"walks": list(map(tuple, own.walks))} for own in self.classes]
        return vars(self) | {"classes": classes, "neighbours": list(map(tuple, self.neighbours))}

    def _restore(self, state: dict[str, Any], version: int) -> None:
        if version:
            state["neighbours"] = tuple(map(Neighbour._make, state["neighbours"]))
            state["classes"] = tuple(
                Evidence(**own | {"walks": tuple(map(Walk._make, own["walks"]))})
                for own in state["classes"]
            )
        vars(self).update({"terms": {}, "columns": {}} | state)

    def _headline(self) -> str:
        node, hidden = f"Node {quoted(self.node)}", self.hidden
        if hidden is None:
            return self.title or f"{node} {self._verdict()}."
        stance = "agrees" if hidden.label == self.label else "disagrees"
        opinion = f"the graph {stance}: it" if hidden.status == "predicted" else "it"
        return (
            f"{node} is a seed of class {quoted(self.label)}. "
            f"With that label hidden, {opinion} {hidden._verdict()}."
        )

    def _verdict(self) -> str:
        if self.winner is None:
            return "gets no class"
        label, chance = quoted(self.winner.label), percent(self.winner.probability)
        if self.status == "tie" and self.runner_up:
            return (
                f"is tied between classes {label} and {quoted(self.runner_up.label)}, at {chance} "
                "each, and gets the first in sorted order"
            )
        return f"gets class {label}, with probability {chance}"

    def _reasons(self) -> list[str]:
        return [why.reason for why in (self, self.hidden) if why and why.reason]

    def _blocks(self) -> Iterator[Block]:
        why = self.hidden or self
        yield Heading(self._headline())
        yield from why._term_blocks()
        yield from self._reasons()
        if walk := why.shortest_walk:
            yield listing(["steps", "shortest walk"], [[f"{len(walk) - 1:,}", _route(walk)]])
        parts = {
            "walks": why._walk_blocks(),
            "neighbours": why._neighbour_blocks(),
            "columns": why._column_blocks(),
        }
        for part in sorted(parts, key=why._importance, reverse=True):
            yield from parts[part]

    def _importance(self, part: str) -> float:
        return sum(abs(self.terms.get(name, 0)) for name in _TERMS if _TERMS[name][1] == part)

    def _term_blocks(self) -> Iterator[Block]:
        if not self.terms:
            return
        whole = _signed(sum(self.terms.values()))
        sides = [quoted(own.label) for own in self.classes]
        if self.title:
            yield f"The logarithm of its score is {whole}, the sum of these terms."
        else:
            yield (
                f"The log odds of class {sides[0]} against {sides[1]} are {whole}, the sum of "
                f"these terms. Those above 0 speak for {sides[0]}."
            )
        meant = {name: f"{name}: {meaning}" for name, (meaning, _) in _TERMS.items()}
        rows = [[_signed(part), meant.get(name, name)] for name, part in self.terms.items()]
        yield listing(["term", "evidence"], rows)

    def _column_blocks(self) -> Iterator[Block]:
        if self.columns:
            yield (
                "The columns that counted most, with what the log odds would lose if each were "
                "ordinary here and at the neighbours:"
            )
            rows = [[_signed(part), name] for name, part in self.columns.items()]
            yield listing(["effect", "column"], rows)

    def _neighbour_blocks(self) -> Iterator[Block]:
        if self.neighbours:
            one, other = (quoted(own.label) for own in self.classes[:2])
            yield f"The neighbours that pull hardest, with their probability of {one} and {other}:"
            rows = []
            for near in self.neighbours:
                name = _described(near, f"seed of class {quoted(near.label)}")
                rows.append([*map(percent, (near.share, near.winner, near.runner_up)), name])
            yield listing(["weight", "winner", "runner-up", "neighbour"], rows)

    def _walk_blocks(self) -> Iterator[Block]:
        group, seed = ("Set", "member") if self.title else ("Class", "seed")
        has_free = any(own.free for own in self.classes)
        if self.reason and not has_free and not any(own.betweenness for own in self.classes):
            return  # The reason has said that there is no walk.
        if self.classes and not self.title:
            yield (
                f"Betweenness counts the visits to this node by D-walks at length {self.length}: "
                "walks of at most that many steps from a seed to a seed of its class."
                + " Free walks start at a seed, and need not come back to one."
                * has_free
            )
            rows = [
                [f"{own.probability:.4g}", f"{own.betweenness:.4g}", str(own.label)]
                for own in self.classes
            ]
            yield listing(["probability", "betweenness", "class"], rows)
        for own in self.classes:
            name, whole = f"{group} {quoted(own.label)}", own.betweenness
            if not whole and not own.free:
                yield Heading(f"{name} has no betweenness here at length {self.length}.")
                continue
            yield Heading(f"{name}: each {seed}'s part in its walks through the node")
            shown = slice(0 if whole else 2, 2 + has_free)
            fractions = own._fractions(own.leading_seeds(self.top), seed).items()
            rows = [[*map(percent, parts[shown]), str(key)] for key, parts in fractions]
            yield listing([*["starts", "ends", "free"][shown], seed], rows)
            if rows := [[percent(walk.share / whole), _route(walk.path)] for walk in own.walks]:
                yield listing(["share", "likeliest walks"], rows)

    def _charts(self) -> dict[str, list[tuple[str, float, str]]]:
        """Each one's bars, as name, value and note."""
        terms, columns = (
            [(name, part, _signed(part)) for name, part in parts.items()]
            for parts in (self.terms, self.columns)
        )
        forces = [near.share * (near.winner - near.runner_up) for near in self.neighbours]
        pulls = []
        for near, force in zip(self.neighbours, forces, strict=True):
            note = f"{percent(near.winner)} : {percent(near.runner_up)}"
            pulls.append((_described(near, "seed"), force / (max(map(abs, forces)) or 1), note))
        whole = "Log score" if self.title else "Log odds"
        charts = {
            f"{whole} {_signed(sum(self.terms.values()))}, by evidence": terms,
            "Columns that counted most": columns,
            "Neighbours, and their probabilities": pulls,
        }
        return {name: bars for name, bars in charts.items() if bars}

    def _how_to_read(self) -> str:
        if not any(own.starts for own in self.classes):
            return ""
        lines = f"The lines are the likeliest walks of at most {self.length} steps"
        if self.title:
            return f"{lines}."
        return (
            f"{lines} from a seed, through the node, to a seed of the same class. Each seed shows "
            "the share of all such walks that it starts and ends. A line is as thick as the shares "
            "behind it, times their class's probability."
        )


def _signed(value: float) -> str:
    return f"{value:+.2f}" if math.isfinite(value) else "infinite"


def _described(near: Neighbour, if_seed: str) -> str:
    notes = [if_seed * near.is_seed, near.arcs or ""]
    return f"{near.node}" + f" ({', '.join(filter(None, notes))})" * any(notes)


def _route(path: tuple[Any, ...]) -> str:
    names, half = list(map(str, path)), _LONGEST_PATH // 2
    if len(names) > _LONGEST_PATH + 1:
        names[half:-half] = [f"({counted(len(names) - 2 * half, 'node')})"]
    return ARROW.join(names)
