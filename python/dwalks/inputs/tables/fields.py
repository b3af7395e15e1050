"""A file's columns, chosen by the user's word, by their names, or by what they hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dwalks.cached import cached_property
from dwalks.graph.names import Name, is_called
from dwalks.inputs.faults import ReadError
from dwalks.inputs.reading import Pick
from dwalks.inputs.tables.dialect import is_number


class Field:
    """A column of a file: its position from 0, its title in any header, and its first cells."""

    def __init__(self, at: int, title: str | None, cells: list[str]) -> None:
        self.at, self.title, self.name = at, title, Name(title or "")
        self.values = list(filter(None, cells))
        self.distinct = set(self.values)
        self.is_key = False
        """Whether the file marks it as a dataframe's named index."""

    @cached_property
    def is_numeric(self) -> bool:
        return 2 * sum(map(bool, map(is_number, self.values))) > len(self.values)

    @property
    def is_whole(self) -> bool:
        return all(map(str.isdecimal, self.distinct))

    @property
    def is_index(self) -> bool:
        """Whether it only numbers the rows of a dataframe."""
        return self.title is not None and self.name.is_index() and self.is_whole

    @property
    def holds_times(self) -> bool:
        # A few may be 0 for "not known".
        long = [value for value in self.values if len(value) > 4]
        return 10 * sum(map(_is_time, long)) > 8 * len(self.values)

    def overlaps(self, other: Field) -> bool:
        return not self.distinct.isdisjoint(other.distinct)

    def __str__(self) -> str:
        return f"{self.title!r:.62}" if self.title else f"column {self.at + 1}"


class Choice(NamedTuple):
    first: Field
    """The source, or the node."""
    second: Field
    """The target, or the label. It is the first again if a file has only nodes, or only labels."""
    weight: Field | None = None


class Fields(list[Field]):
    @property
    def are_named(self) -> bool:
        return not all(field.name.is_placeholder() for field in self)

    def pick(self, pick: Pick, option: str) -> Field | None:
        """The column that the user means by a name, or by a position from 1."""
        if pick is None:
            return None
        if str(pick).isdecimal() and 1 <= int(pick) <= len(self):
            return self[int(pick) - 1]
        found = [field for field in self if field.title == str(pick)]
        found = found or [field for field in self if is_called(field.title or "", str(pick))]
        if len(found) != 1:
            problem = f"{pick!r} matches {len(found) or 'none'} of the columns {listed(self)}"
            raise ReadError(problem, "", option, f"give --{option} a name or a position from 1")
        return found[0]

    def besides(self, *taken: Field | None) -> list[Field]:
        """The other columns that have a name or a value."""
        return [field for field in self if (field.values or field.title) and field not in taken]

    def describe(self, choice: Choice, *roles: str) -> str:
        chosen = dict(zip(choice, [*roles, "weight"], strict=True))
        unused = self.besides(*choice)
        parts = [f"{role} {field}" for field, role in chosen.items() if field]
        return ", ".join(parts + [f"unused {listed(unused)}"] * bool(unused))

    def find_node(self, *taken: Field | None) -> Field:
        others = self.besides(*taken)
        # A dataframe's index holds the nodes, unless it only counts the rows.
        keys = [f for f in others if f.title is not None and f.name.is_index()]
        keys = [field for field in keys if len(self) == 2 or not field.is_index]
        keys += [field for field in others if field.is_key]
        rest = [field for field in others if not field.name.class_rank()]
        if len(self.besides()) > 2:
            rest.sort(key=lambda field: field.is_index)
        return [*best(others, Name.node_rank), *keys, *rest, *others, *self][0]

    def find_label(self, node: Field, *taken: Field | None) -> Field:
        """The node's own column, if there is no other."""
        others = self.besides(node, *taken)
        if len(others) > 1:
            others = [f for f in others if not f.is_index and not f.name.is_remark()]
        if len(others) < 2:
            # The first rows may all be unlabelled.
            empty = [] if node.name.class_rank() else self[node.at + 1 :]
            return next((field for field in others + empty if field not in taken), node)
        named = best(others, Name.class_rank)
        if len(named) == 1 and not _is_caption(named[0], node):
            return named[0]
        problem = f"the label could be any of {listed(others)}"
        raise ReadError(problem, option="label", advice="choose with --label")


def find_named_weight(fields: list[Field]) -> Field | None:
    fields = [f for f in fields if f.name.weight_rank() == 3 or re.search(r"\d", "".join(f.values))]
    if len(named := best(fields, Name.weight_rank)) > 1:
        raise doubt_about_weight(named, "could each be the weight")
    return named[0] if named else None


def best(fields: list[Field], rank: Callable[[Name], int]) -> list[Field]:
    """Those whose names rank highest, if any rank at all."""
    ranks = [rank(field.name) for field in fields]
    top = max([1, *ranks])
    return [field for field, own in zip(fields, ranks, strict=True) if own == top]


def listed(fields: Iterable[Field], limit: int = 12) -> str:
    names = list(map(str, fields))
    *names, last = names[:limit] + [f"{len(names) - limit} more"] * (len(names) > limit) or ["none"]
    return " and ".join(filter(None, [", ".join(names), last]))


def doubt_about_weight(fields: list[Field], why: str = "could be a weight or not") -> ReadError:
    problem = f"{listed(fields)} (starting with {''.join(fields[0].values[:1])!r:.62}) {why}"
    advice = f"choose with --weight {fields[0].at + 1} or --weight none"
    return ReadError(problem, option="weight", advice=advice)


def _is_caption(label: Field, node: Field) -> bool:
    """Gephi's `Label` is what a node is called in a picture."""
    enough = 2 if node.name.node_rank() == 2 else 20
    is_from_gephi = (node.title, label.title) == ("Id", "Label")
    return is_from_gephi or not label.values or len(label.distinct) == len(label.values) > enough


def _is_time(cell: str) -> bool:
    """Whether a cell could be a Unix time, in seconds or down to nanoseconds, or like 20240131."""
    # R writes round numbers as `1.3e+09`.
    whole = re.match(r"\d(\.\d+)?e\+\d\d$|\d{8,19}(?=[.,]|$)", cell, re.ASCII)
    number = float(whole[0]) if whole else 0
    return 1900e4 <= number < 2100e4 or any(1e8 <= number / 1e3**k < 5e9 for k in range(4))
