"""`length="auto"`: a blend of several lengths, fitted on hidden seeds."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dwalks._core import blend
from dwalks.graph.graph import Graph
from dwalks.inputs.labels import Labels
from dwalks.options import Options
from dwalks.results.classification import Verdict
from dwalks.results.walks import Blend

# In the order of `Feature` in src/decide/blend/model.rs.
_FEATURES = ["walks", "first_vote", "last_vote", "first_vote_by_size", "first_vote_share"]
_SAMPLE_SIZE = 4000


def blend_lengths(
    graph: Graph, labels: Labels, priors: NDArray[np.float64], random_state: int, options: Options
) -> tuple[Verdict, Blend]:
    answer, (lengths, steps, hidden, weights) = blend.classify(
        graph._core, labels.seed_sets(), priors.tolist(), random_state, options
    )
    verdict = Verdict(*answer)
    names = _FEATURES + [f"length_{length}" for length in lengths]
    named = dict(zip(names, weights, strict=True))
    predicted = verdict.codes >= 0
    predicted[labels.positions] = False
    nodes = np.flatnonzero(predicted)
    nodes = nodes[:: len(nodes) // _SAMPLE_SIZE + 1].astype(np.int64)
    return verdict, Blend(lengths, steps, hidden, named, random_state, nodes, verdict.proba[nodes])
