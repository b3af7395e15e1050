"""A model's parts as JSON and arrays, with no code in them. See docs/model-format.md."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from dwalks.model import embedding, layers, memory, readouts, regression, signals, support, trees
from dwalks.model.classifier import Fitted
from dwalks.model.effort import Effort
from dwalks.model.posing import Task

# Files hold these names and the names of their fields, so neither may change without a migration.
_RECORDS: dict[str, Any] = {
    record.__name__: record
    for record in (
        *(memory.Memory, memory.Step, signals.Recipe, support.Trust),
        *(layers.Head, layers.Layer, layers.Term),
        *(embedding.Embedding, embedding.Numbers, embedding.Words),
        *(readouts.Log, readouts.SizedLog, readouts.Plain, readouts.Lift),
        *(regression.Ridge, regression.Kernel, regression.SparseRidge, trees.Trees),
    )
}


def _flatten(value: Any, arrays: dict[int, Any]) -> Any:
    """`value` as plain data. Each distinct array goes into `arrays`, and leaves its number."""
    if isinstance(value, np.ndarray):
        arrays.setdefault(id(value), value)
        return {"array": list(arrays).index(id(value))}
    if is_dataclass(value) or isinstance(value, signals.Recipe):
        names = (
            value._fields if isinstance(value, tuple) else [field.name for field in fields(value)]
        )
        return {
            type(value).__name__: {name: _flatten(getattr(value, name), arrays) for name in names}
        }
    if isinstance(value, dict):
        return {"mapping": {name: _flatten(item, arrays) for name, item in value.items()}}
    return [_flatten(item, arrays) for item in value] if isinstance(value, list) else value


def restore(plain: Any, arrays: Mapping[str, Any]) -> Any:
    if isinstance(plain, list):
        return [restore(item, arrays) for item in plain]
    if not isinstance(plain, dict):
        return plain
    ((kind, content),) = plain.items()
    if kind == "array":
        return arrays[f"array_{content}"]
    items = {name: restore(item, arrays) for name, item in content.items()}
    return items if kind == "mapping" else _RECORDS[kind](**items)


def flatten(value: Any) -> tuple[Any, dict[str, Any]]:
    """The two arguments from which `restore` makes `value` again."""
    arrays: dict[int, Any] = {}
    plain = _flatten(value, arrays)
    return plain, {f"array_{number}": array for number, array in enumerate(arrays.values())}


def flatten_fit(fitted: Fitted) -> tuple[Any, dict[str, Any]]:
    """A pickle keeps its fit, since another version, or another NumPy, would fit another."""
    parts = {field.name: getattr(fitted, field.name) for field in fields(fitted)}
    del parts["task"]
    return flatten(parts | {"effort": fitted.effort._asdict() | {"deepened": None}})


def restore_fit(task: Task, plain: Any, arrays: Mapping[str, Any]) -> Fitted:
    parts = restore(plain, arrays)
    return Fitted(task, **parts | {"effort": Effort(**parts["effort"])})
