"""Checked features, as one matrix with a row for each node."""

from __future__ import annotations

import logging
from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.columns import is_sparse
from dwalks.graph.graph import Graph
from dwalks.graph.ids import Ids, ids_from
from dwalks.inputs.features.columns import (
    Block,
    Recipe,
    UnusableError,
    choose_recipe,
    encode,
    read_block,
)
from dwalks.inputs.features.leaks import Seeds, find_leaks
from dwalks.inputs.features.rows import MATRIX, Rows, split_rows
from dwalks.inputs.labels import Labels, resolve_labels
from dwalks.inputs.markers import warn_of_look_alikes
from dwalks.words import counted, examples, warn

# What spreadsheets call a row that sums up the others.
_SUMMARIES = "total", "grand total", "totals"


@dataclass(frozen=True)
class Features:
    """Checked features, for one graph."""

    matrix: Any
    """float32, with a row for each node and then each of `extra_ids`. It may be the user's own.

    It is a read-only array with NaN for a missing cell, or a SciPy CSR array.
    """
    extra_ids: NDArray[Any]
    """The nodes that have features but are not in the graph."""
    present: NDArray[np.bool_]
    """Which rows were given. The others are NaN, or empty if sparse."""
    names: list[str]
    """One for each column of `matrix`, such as "age" or "country=FR"."""
    sources: list[str]
    """The user's column that each came from."""
    is_indicator: NDArray[np.bool_]
    """Whether each holds only 0 and 1."""
    schema: dict[str, Any]
    """Plain data, from which `encode_features` makes the same columns for other nodes."""

    @property
    def account(self) -> dict[str, str]:
        """How each of the user's columns was taken, or why it was left out."""
        return dict(self.schema["account"])

    def __str__(self) -> str:
        by_way = defaultdict(list)
        for name, way in self.account.items():
            by_way[way].append(name)
        lines = [f"  {examples(names, 8)}: {way}" for way, names in by_way.items()]
        nodes = f"{int(self.present.sum()):,} of {counted(len(self.present), 'node')}"
        return "\n".join([f"Features of {nodes}:", *lines])


def resolve_features(graph: Graph, features: Any, labels: Any) -> Features:
    """Checks a matrix or a table against the graph, and chooses how to take each column."""
    ids, rows = graph._ids, split_rows(graph._ids, features)
    _check_overlap(ids, rows)
    blocks, recipes, account = {}, {}, {}
    # The model's random choices follow the order of the columns, and that must not matter.
    for name, column in sorted(rows.columns.items(), key=itemgetter(0)):
        try:
            block = _finite(name, read_block(name, column), ids, rows)
            recipes[name], blocks[name] = choose_recipe(block), block
            account[name or "the matrix"] = _describe(recipes[name], block)
            warn_of_look_alikes(block.levels or (), warn, f"in the feature {name!r:.60}, ")
        except UnusableError as reason:
            account[name or "the matrix"] = f"left out: {reason}"
            if str(reason) != "constant":
                warn(f"the feature {name!r:.60} is left out: {reason}")
    seeds = _seeds(ids, rows, resolve_labels(graph, labels))
    for name in _leave_out_leaks(blocks, recipes, seeds):
        account[name] = "left out: it gives the label away"
    if not recipes:
        reasons = "; ".join(f"{name!r:.60} is {way}" for name, way in list(account.items())[:5])
        raise InputError(
            f"the features have no column that can be used ({reasons or 'none at all'})"
        )
    resolved = _assemble({"version": 1, "recipes": recipes, "account": account}, ids, rows, blocks)
    logging.getLogger("dwalks").info("%s", resolved)
    return resolved


def encode_features(schema: dict[str, Any], ids: Any, features: Any) -> Features:
    """The columns of `schema` for the nodes `ids`. A category that it lacks is all zeros."""
    ids, recipes = ids_from(ids), schema["recipes"]
    rows = split_rows(ids, features, recipes)
    if (MATRIX in recipes) != (MATRIX in rows.columns):
        form = (
            "a matrix" if MATRIX in recipes else f"a table with the columns {examples(recipes, 6)}"
        )
        raise InputError(f"the features must be {form}, as those were that the model learnt from")
    if lacking := [name for name in recipes if name not in rows.columns]:
        raise InputError(f"the features lack the column {examples(lacking)}, which the model uses")
    if others := [name for name in rows.columns if name and name not in schema["account"]]:
        raise InputError(f"the features have the column {examples(others)}, which the model lacks")
    blocks = {}
    for name, recipe in recipes.items():
        try:
            block = read_block(name, rows.columns[name], "levels" in recipe)
            width = recipe.get("width", 1)
            if block.values.shape[1] != width:
                raise UnusableError(
                    f"it has {counted(block.values.shape[1], 'column')}, not {width:,}"
                )
        except UnusableError as reason:
            raise InputError(
                f"{repr(name) if name else 'the matrix'} does not fit the model: {reason}"
            ) from None
        blocks[name] = _finite(name, block, ids, rows)
    return _assemble(schema, ids, rows, blocks)


def _check_overlap(ids: Ids, rows: Rows) -> None:
    inside = len(rows.positions) - len(rows.extra_ids)
    extra = examples(rows.extra_ids) or "no rows"
    if not inside:
        raise InputError(
            f"no node of the features is in the graph: they have {extra}, and the graph has "
            f"{ids.examples()}"
        )
    for node in rows.extra_ids[-1:]:
        if str(node).strip(" :").casefold() in _SUMMARIES:
            raise InputError(f"the features end in a row {node!r}, which is no node: delete it")
    # Either alone is usual. Both at once suggest ids that are spelled in two ways.
    if len(rows.extra_ids) and inside < len(ids):
        warn(
            f"the features have no row for {counted(len(ids) - inside, 'node')} of the graph, and "
            f"{counted(len(rows.extra_ids), 'row')} for nodes that are not in it: {extra}"
        )


def _finite(name: str, block: Block, ids: Ids, rows: Rows) -> Block:
    values = block.values
    if not np.isinf(values.data if is_sparse(values) else values).any():
        return block
    row, place = (found[0] for found in (abs(values) > np.finfo(values.dtype).max).nonzero())
    node = examples(ids.extended(rows.extra_ids).take(rows.positions[[row]]).tolist())
    raise InputError(
        f"the feature {_column_name(name, place, values.shape[1])!r} of node {node} is infinite: "
        "give a finite number, or NaN for a missing one"
    )


def _column_name(name: str, place: int, width: int) -> str:
    return f"column {place}" if name == MATRIX else name if width == 1 else f"{name}[{place}]"


def _describe(recipe: Recipe, block: Block) -> str:
    if "levels" in recipe:
        kept, count = len(recipe["levels"]), len(block.levels or [])
        return f"categories ({f'the commonest {kept:,} of ' * (kept < count)}{count:,})"
    kind = "yes or no" if len(recipe["indicators"]) == recipe["width"] else "numbers"
    if recipe["width"] != 1:
        kind = f"{recipe['width']:,} {'sparse ' * recipe['sparse']}columns of {kind}"
    elif not recipe["sparse"] and np.isnan(block.values).any():
        kind += ", with gaps"
    return f"{kind} ({block.note})" if block.note else kind


def _seeds(ids: Ids, rows: Rows, labels: Labels) -> Seeds:
    by_node = np.full(len(ids) + len(rows.extra_ids), -1)
    by_node[labels.positions] = labels.codes
    if len(rows.extra_ids):
        places = ids_from(labels.extra_ids).find(rows.extra_ids)
        by_node[len(ids) :] = np.append(labels.extra_codes, -1)[places]
    return Seeds(by_node[rows.positions], labels.classes.tolist())


def _leave_out_leaks(
    blocks: dict[str, Block], recipes: dict[str, Recipe], seeds: Seeds
) -> list[str]:
    """Takes them out of `recipes`, and returns their names."""
    tries = sum(block.values.shape[1] for block in blocks.values())
    copies: list[str] = []
    suspects: list[str] = []
    for name, block in blocks.items():
        width, skipped = block.values.shape[1], []
        for place, is_sure in find_leaks(name, block, seeds, tries):
            (copies if is_sure else suspects).append(_column_name(name, place, width))
            skipped += [place] * is_sure
        if len(skipped) == width:
            del recipes[name]
        elif skipped:
            recipes[name]["skipped"] = skipped
    if copies:
        warn(f"a feature that gives the label away is left out: {examples(copies, 20)}")
    if suspects:
        warn(
            f"the feature {examples(suspects, 20)} has one value for each class of the seeds. They "
            "are too few to tell, so it is used: remove it if it was made from the labels"
        )
    return copies


def _assemble(schema: dict[str, Any], ids: Ids, rows: Rows, blocks: dict[str, Block]) -> Features:
    recipes, count = schema["recipes"], len(ids) + len(rows.extra_ids)
    columns = [column for name in recipes for column in _columns_of(name, recipes[name])]
    names, sources, is_indicator = map(list, zip(*columns, strict=True))
    parts = (encode(recipe, blocks[name]) for name, recipe in recipes.items())
    row_of_node = np.full(count, -1)
    row_of_node[rows.positions] = np.arange(len(rows.positions))
    present = row_of_node >= 0
    if len(recipes) == 1:
        matrix = next(parts)
    else:
        # Columns are joined in the table's order, where each is one run of memory.
        matrix, start = np.empty((len(rows.positions), len(names)), np.float32, order="F"), 0
        for part in parts:
            matrix[:, start : (start := start + part.shape[1])] = part
    if is_sparse(matrix):
        if not np.array_equal(row_of_node, np.arange(count)):
            matrix = matrix[row_of_node[present]]
            offsets = matrix.indptr[np.append(0, np.cumsum(present))]
            matrix = type(matrix)((matrix.data, matrix.indices, offsets), (count, len(names)))
    else:
        if len(recipes) > 1 or not np.array_equal(row_of_node, np.arange(count)):
            given, matrix = matrix, np.full((count, len(names)), np.nan, np.float32)
            matrix[rows.positions] = given
        matrix = matrix.view()
        matrix.flags.writeable = False
    return Features(matrix, rows.extra_ids, present, names, sources, np.array(is_indicator), schema)


def _columns_of(name: str, recipe: Recipe) -> list[tuple[str, str, bool]]:
    """The name and source of each column that a recipe makes, and whether it is an indicator."""
    if "levels" in recipe:
        return [(f"{name}={level}", name, True) for level in recipe["levels"]]
    indicators, skipped = set(recipe["indicators"]), set(recipe["skipped"])
    return [
        (own := _column_name(name, place, recipe["width"]), name or own, place in indicators)
        for place in range(recipe["width"])
        if place not in skipped
    ]
