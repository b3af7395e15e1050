"""The walks behind a classification, and what chose them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwalks._core import blend
from dwalks.graph.graph import Graph
from dwalks.inputs.labels import Labels
from dwalks.options import Options
from dwalks.words import counted

_LEAST_SEARCHED = 32


class SingleLength(NamedTuple):
    length: int
    returned: list[float]
    """Each class's Z at that length."""


@dataclass(frozen=True)
class Blend:
    """What `length="auto"` chose."""

    lengths: list[int]
    """The lengths of the D-walks that were blended."""
    diffusion_steps: int
    hidden_seeds: int
    """The number of seeds that the weights were fitted on; with none, they are the defaults."""
    weights: dict[str, float]
    random_state: int
    _nodes: NDArray[np.int64] = field(repr=False, compare=False)
    """A sample of the predicted nodes."""
    _proba: NDArray[Any] = field(repr=False, compare=False)
    """Their rows of the result."""

    def __str__(self) -> str:
        fit = f"fitted on {counted(self.hidden_seeds, 'hidden seed')}"
        return (
            f"blending lengths {self.lengths[0]} to {self.lengths[-1]} with a diffusion "
            f"({fit if self.hidden_seeds else 'default weights'})"
        )


@dataclass(frozen=True)
class Walks:
    """What it takes to go back to the walks behind a result."""

    graph: Graph
    labels: Labels
    priors: NDArray[np.float64]
    rule: SingleLength | Blend
    options: Options
    empirical: bool
    """Whether the priors are the seed counts, and so change when a seed is hidden."""

    @property
    def length(self) -> int:
        return self._single.length

    @property
    def returned(self) -> list[float]:
        """Each class's Z at `length`."""
        return self._single.returned

    @cached_property
    def _single(self) -> SingleLength:
        """For a blend, the length whose labels it expects to be right most often."""
        rule = self.rule
        if isinstance(rule, SingleLength):
            return rule
        longest = max(_LEAST_SEARCHED, 2 * rule.diffusion_steps)
        lengths = [2 << power for power in range((longest - 1).bit_length())]
        sets, priors = self.labels.seed_sets(), self.priors.tolist()
        (codes,), returned = blend.choices(
            self.graph._core, sets, priors, [rule._nodes.tolist()], lengths, self.options
        )
        chances = np.where(codes >= 0, rule._proba[np.arange(len(rule._nodes)), codes], 0)
        best = int(chances.sum(axis=1, dtype=np.float64).argmax())
        return SingleLength(lengths[best], returned[best])
