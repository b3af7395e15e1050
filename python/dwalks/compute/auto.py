"""`length="auto"`: a blend of walks and votes, fitted on hidden seeds."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dwalks._core import blend
from dwalks.graph.graph import Graph
from dwalks.inputs.labels import Labels
from dwalks.options import Options
from dwalks.results.classification import Verdict
from dwalks.results.walks import Blend

_SAMPLE_SIZE = 4000


def blend_lengths(
    graph: Graph, labels: Labels, priors: NDArray[np.float64], random_state: int, options: Options
) -> tuple[Verdict, Blend]:
    answer, (lengths, steps, hidden, weights) = blend.classify(
        graph._core, labels.seed_sets(), priors.tolist(), random_state, options
    )
    verdict = Verdict(*answer)
    predicted = verdict.codes >= 0
    predicted[labels.positions] = False
    nodes = np.flatnonzero(predicted)
    nodes = nodes[:: len(nodes) // _SAMPLE_SIZE + 1].astype(np.int64)
    return verdict, Blend(
        lengths, steps, hidden, dict(weights), random_state, nodes, verdict.proba[nodes]
    )
