"""The prior probability of each class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dwalks.errors import InputError
from dwalks.inputs.labels import Labels
from dwalks.words import examples

Priors: TypeAlias = (
    Literal["empirical", "uniform"] | Mapping[Any, float] | Sequence[float] | NDArray[Any]
)

_SMALLEST_SHARE = 1e-30


def resolve_priors(labels: Labels, priors: Priors) -> NDArray[np.float64]:
    """A share for each of `labels.classes`; they sum to 1."""
    classes = labels.classes.tolist()
    if not isinstance(priors, str):
        weights = _given(classes, priors)
    elif priors == "empirical":
        codes = np.concatenate([labels.codes, labels.extra_codes[labels.extra_codes >= 0]])
        weights = np.bincount(codes, minlength=len(classes)).astype(np.float64)
    elif priors == "uniform":
        weights = np.ones(len(classes))
    else:
        raise InputError(
            f'priors must be "empirical", "uniform" or a number for each class, not {priors!r}'
        )
    return weights / float(weights.sum())


def _given(classes: list[Any], priors: Any) -> NDArray[np.float64]:
    if hasattr(priors, "items"):
        by_class = dict(priors.items())
        if lacking := [name for name in classes if name not in by_class]:
            raise InputError(f"priors has no value for the class {examples(lacking)}")
        priors = [by_class[name] for name in classes]
    try:
        weights = np.array(priors, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"priors must be numbers, not {priors!r:.60}") from None
    if weights.shape != (len(classes),):
        raise InputError(f"priors needs one number for each class: {examples(classes, 6)}")
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError("every prior must be positive and finite")
    weights /= weights.max()
    if weights.min() < _SMALLEST_SHARE:
        raise InputError(f"no prior may be less than {_SMALLEST_SHARE} of the largest")
    return weights
