"""GMT: a line for each set, with its name, a description and its members between tabs."""

from __future__ import annotations

import re

import numpy as np

from dwalks.graph.columns import Column, object_array
from dwalks.graph.ids import Ids
from dwalks.graph.matching import are_nodes, respelled
from dwalks.graph.names import names_of
from dwalks.inputs.faults import ReadError
from dwalks.inputs.source import Source
from dwalks.inputs.tables.dialect import COMMA, HEADER_ROWS, SEMICOLON, TAB, Dialect, Sample
from dwalks.inputs.tables.header import has_expected_names
from dwalks.inputs.tables.scan import Pairs, Scan

_is_description = re.compile(r"(?i)(na|n/a|none|null|-)?$|.*://").match
_WEIGHTED = re.compile(r"([^,]+),(\d*\.\d+(?:[eE][-+]?\d+)?|(?<=\D,)\d+)")


def has_tabs_of_gmt(file: Source, ids: Ids | None) -> bool:
    """Enrichr calls its GMT files `.txt`."""
    if file.reading.picks or file.format not in ("gmt", "table"):
        return False
    return file.format == "gmt" or _has_sets(file, Dialect(TAB), ids)


def is_gmt_as_csv(file: Source, dialect: Dialect, ids: Ids | None) -> bool:
    """As a spreadsheet saves it. Only the graph tells that from a table."""
    may_be = ids and dialect.separator in (COMMA, SEMICOLON) and not file.reading.picks
    return bool(may_be and file.format == "table" and _has_sets(file, dialect, ids))


def _has_sets(file: Source, dialect: Dialect, ids: Ids | None) -> bool:
    sample = Sample(file.head, dialect, HEADER_ROWS)
    rows = [row for row in sample.plain if len(row.cells) > 2]
    if not rows or any(has_expected_names(r.cells, "sets", file.reading) for r in sample.rows):
        return False
    is_described = [bool(_is_description(row.cells[1])) for row in rows]
    is_first = dialect.separator == TAB and rows[0] is sample.plain[0]
    if is_first and is_described[0] and 2 * sum(is_described) > len(sample.plain):
        return True
    if ids is None:
        return len({row.width for row in sample.plain}) > 2
    # As in `set,score,gene`.
    if any(name.node_rank() for name in names_of(rows[0].cells[1:])) and sample.is_even:
        return False
    names = [row.cells[0] for row in rows]
    members = [_WEIGHTED.sub(r"\1", cell) for row in rows for cell in row.cells[2:]]
    are_names = len(set(names)) == len(names) and are_nodes(ids, names).mean() < 0.5
    return bool(are_names and all(names) and are_nodes(ids, members).any())


def read_gmt(file: Source, dialect: Dialect, ids: Ids | None) -> tuple[Pairs, str]:
    """A pair for each cell after a set's name. That of a description is in no set."""
    shape = {"least": 2, "least_if_marked": 3, "is_list": True, "keeps_lines": True}
    try:
        scan = Scan(file, dialect, (0, 1), required=["name"], **shape)
    except ReadError as error:
        if error.option == "sep":
            error.advice = "GMT has a set's name, a description and members, with tabs between"
        raise
    pairs, cells = scan.pairs(node_side=1), scan.ids.to_array()
    codes, owners = pairs.nodes.positions(), pairs.classes.positions()
    starts = np.flatnonzero(np.diff(pairs.lines, prepend=0))
    names = pairs.classes.take(starts)
    for at in np.flatnonzero(owners[starts] != np.arange(len(starts)))[:1]:
        problem = f"the set {names[at]!r:.60} is also on {pairs.place(starts[owners[starts[at]]])}"
        raise ReadError(f"{problem}; give each set a name of its own", pairs.place(starts[at]))
    # Enrichr writes a member as `TP53,1.0`.
    found = list(map(_WEIGHTED.fullmatch, cells))
    is_weighted = np.array(list(map(bool, found)), bool)
    are_most = 2 * is_weighted[codes].sum() >= max(len(codes) - len(starts), 1)
    if are_most and not are_nodes(ids, cells[is_weighted]).any():
        cells = object_array(m[1] if m else cell for m, cell in zip(found, cells, strict=True))
        weights = Column(np.array([float(match[2]) if match else 1.0 for match in found]), codes)
        pairs.nodes = Column(cells, codes)
        pairs.weights = None if file.reading.ignores_weights else weights
    is_member, seconds = (cells != "")[codes], pairs.nodes.take(starts)
    is_member[starts] = False
    # Second cells that are nodes, or members of other sets, are no descriptions.
    members = cells[np.bincount(codes[is_member], minlength=len(cells)) > 0]
    are_known = are_nodes(ids, seconds).any() if ids else not {*seconds}.isdisjoint(members)
    is_bare = are_known and not any(map(_is_description, seconds)) and seconds != names
    is_member[starts] = is_bare
    pairs.classes.codes = np.where(is_member, owners, -1)
    pairs.nodes = pairs.nodes if ids is None else respelled(ids, pairs.nodes)
    return pairs, "GMT without descriptions" if is_bare else "GMT"
