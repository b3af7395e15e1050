"""A fitted model, which labels new nodes without a new fit."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.graph.columns import object_array, read_column
from dwalks.graph.edges import Edges, number_edges
from dwalks.graph.ids import Ids, restore_ids
from dwalks.graph.look_alikes import look_alike_warning
from dwalks.graph.matching import refuse_twins
from dwalks.graph.matrices import as_weights
from dwalks.graph.sides import side_names
from dwalks.inputs.archive import read_arrays
from dwalks.inputs.features import Features, encode_features
from dwalks.inputs.graphs.npz import read_ids
from dwalks.model.neighbourhood import Batch
from dwalks.model.newcomers import Predictor
from dwalks.model.storage import flatten, restore
from dwalks.options import Options
from dwalks.outputs.atomic import PathLike
from dwalks.outputs.npz import id_arrays, write_arrays
from dwalks.results.base import Stored
from dwalks.results.labelling import Labelling, Predictions
from dwalks.words import counted, warn

MODEL_VERSION = 1
"""See docs/model-format.md."""


@dataclass(eq=False, repr=False)
class Model(Stored):
    """What `classify` learnt, and what it concluded about each node. Threads may share it."""

    classes: NDArray[Any]
    directed: bool
    _ids: Ids
    _predictor: Predictor
    _schema: Any
    _reading: dict[str, Any] = field(default_factory=dict)
    """The command's options that gave the edges their weights."""

    @property
    def nodes(self) -> NDArray[Any]:
        """The known nodes."""
        return self._ids.to_array()

    def predict(
        self,
        source: Any,
        target: Any,
        weight: Any = None,
        features: Any = None,
        *,
        threads: int | None = None,
    ) -> Labelling:
        """Labels the ids in these edges, and in `features`, that the model's graph lacked.

        The edges are as for `Graph.from_edges`; those between two known nodes are ignored.
        `features` is a table keyed by id, or a matrix with a row for each node of the result.

        >>> import dwalks
        >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
        >>> model = dwalks.classify(path, {"a": "red", "d": "blue"}).model
        >>> model.predict(["x", "y"], ["a", "d"]).labels.tolist()
        ['red', 'blue']
        """
        edges = number_edges(source, target, weight, None, self._sides(source, target))
        return self._predictions(edges, features, threads).whole()

    def save(self, path: PathLike) -> None:
        """Writes an `.npz` file for `load_model`. Ids must be integers or text."""
        classes = [
            own.item() if isinstance(own, np.generic) else own for own in self.classes.tolist()
        ]
        if not all(isinstance(own, str | int | float) for own in classes):
            raise InputError("only a model whose classes are text or numbers can be saved")
        plain: dict[str, Any] = self._plain() | {
            "classes": classes,
            "class_type": self.classes.dtype.str,
        }
        arrays = plain.pop("arrays") | id_arrays(self._ids)
        del plain["ids"]
        text = np.frombuffer(json.dumps(plain).encode(), np.uint8)
        write_arrays(path, {"dwalks_model_version": MODEL_VERSION, "model": text, **arrays})

    def __repr__(self) -> str:
        kind = "with" if self._schema else "without"
        sizes = f"{counted(len(self._ids), 'node')}, {counted(len(self.classes), 'class')}"
        return f"<Model: {sizes}, {kind} features>"

    def _plain(self) -> dict[str, Any]:
        """Pickles hold what files hold."""
        memory, arrays = flatten(self._predictor.memory)
        return {
            "directed": self.directed,
            "priors": self._predictor.priors.tolist(),
            "features": self._schema,
            "reading": self._reading,
            "memory": memory,
            "arrays": arrays,
            "classes": self.classes,
            "ids": self._ids.state,
        }

    def _restore(self, state: dict[str, Any], version: int) -> None:
        vars(self).update(vars(_assembled(state, state["arrays"], restore_ids(state["ids"]))))

    def _predictions(self, edges: Edges, features: Any, threads: int | None) -> Predictions:
        named, sources, targets, weights = edges
        options = Options.parse(self._predictor.dtype.type, threads)
        positions = self._ids.find_values(named.values)
        ids = named.subset(np.flatnonzero(positions < 0))
        if named.kind != self._ids.kind:
            refuse_twins(self._ids, ids.to_array(), "the edges")
        if message := look_alike_warning(named):
            warn(message)
        if len(ids) == len(named) > 0:
            warn(
                f"no node of these edges is known: they have {ids.examples()}, "
                f"and the model has {self._ids.examples()}"
            )
        ids, features = self._with_features(ids, features)
        batch = Batch(sources, targets, None if weights is None else as_weights(weights), positions)
        blocks = self._predictor.predict(batch, len(ids), features, options)
        return Predictions(ids, self.classes, blocks)

    def _sides(self, source: Any, target: Any) -> tuple[str, ...] | None:
        """The sides of two columns of a bipartite graph's edges, unless the ids have them."""
        if not (sides := self._sides_titled(getattr(end, "name", "") for end in (source, target))):
            return None
        column = read_column(source, "source")
        first = str(column.take(np.arange(1))[0]) if len(column) else ""
        return None if first.startswith(tuple(f"{side}:" for side in sides)) else sides

    def _sides_titled(self, titles: Iterable[Any]) -> tuple[str, ...]:
        """Any two sides in the model's order, unless the columns' titles say otherwise."""
        sides = tuple(side_names(self._ids))
        pairs = zip(titles, sides[::-1], strict=False)
        is_swapped = any(str(title).casefold() == side.casefold() for title, side in pairs)
        return sides[::-1] if is_swapped else sides

    def _with_features(self, ids: Ids, given: Any) -> tuple[Ids, Features | None]:
        """Adds the new nodes that only the features name."""
        if not self._schema:
            if given is not None:
                raise InputError("the model was fitted without features, so it cannot use any")
            return ids, None
        if given is None:
            if len(ids):
                warn("the model was fitted with features, but the new nodes have none")
            return ids, None
        is_matrix = len(getattr(given, "shape", ())) == 2 and not hasattr(given, "columns")
        if is_matrix and ids.kind != "integer" and len(ids) > 1:
            warn(
                f"the rows of the matrix are taken as those of {ids.examples()}, "
                "in the order in which the edges name them: to be safe, "
                "pass a mapping of node to row"
            )
        found = encode_features(self._schema, ids, given)
        if not len(found.extra_ids):
            return ids, found
        extra = np.flatnonzero(self._ids.find(found.extra_ids) < 0)
        rows = np.append(np.arange(len(ids)), len(ids) + extra)
        found = replace(found, matrix=found.matrix[rows], present=found.present[rows])
        return ids.extended(found.extra_ids[extra]), found


def _assembled(plain: dict[str, Any], arrays: Mapping[str, Any], ids: Ids) -> Model:
    predictor = Predictor(restore(plain["memory"], arrays), np.array(plain["priors"]))
    reading = dict(plain["reading"])
    return Model(plain["classes"], plain["directed"], ids, predictor, plain["features"], reading)


def load_model(path: Any) -> Model:
    """Opens a file that `Model.save` wrote."""
    arrays = read_arrays(path)
    name = getattr(path, "name", path) if hasattr(path, "read") else path
    if "dwalks_model_version" not in arrays:
        raise InputError(
            f"{name}: this is no model: save one with --save-model or result.model.save"
        )
    if (version := arrays.scalar("dwalks_model_version", "iu")) > MODEL_VERSION:
        raise InputError(
            f"the model has format version {version}, from a later dwalks: upgrade to open it"
        )
    try:
        plain = json.loads(arrays["model"].tobytes())
        plain["classes"] = object_array(plain["classes"]).astype(plain["class_type"])
        model = _assembled(plain, arrays, read_ids(arrays))
        memory = model._predictor.memory
        if not (memory.fits(len(model._ids), len(model.classes)) and model._predictor.answers()):
            raise InputError("its tables do not fit its nodes and classes")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = str(error).removeprefix("the file is damaged: ")
        raise InputError(f"{name}: the file is damaged: {cause}") from None
    return model
