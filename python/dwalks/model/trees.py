"""A readout of boosted trees, for tables: thresholds, interactions and columns that say nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dwalks._core.primitives import Forest
from dwalks.cached import cached_property
from dwalks.extras import require
from dwalks.model.network import Table
from dwalks.model.regression import Lesson, join

# Trees need seeds to split, and cost a tree for each class and round.
_LEAST_SEEDS, _MOST_CLASSES = 60, 12
# Folds share a model with others, so that this many serve them all.
_MOST_MODELS, _VISITS = 4, 1_500_000
_SETTINGS = {
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "max_bin": 63,
    "lambda_l2": 3,
    "feature_fraction": 0.5,
}
_REPEATABLE = {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1}


@dataclass(frozen=True)
class Trees:
    shares: Table
    texts: list[str]
    """LightGBM's models: those that the folds share in turn, and then the final one."""

    @cached_property
    def _forests(self) -> list[Forest]:
        return list(map(Forest, self.texts))

    def __call__(self, signals: Sequence[Table], folds: Table) -> Table:
        columns, models = join(signals)[:, 0], _model_of(folds, len(self.texts) - 1).tolist()
        scores = {
            model: _scores(self._forests[model], columns, self.shares) for model in set(models)
        }
        return np.stack([scores[model] for model in models], axis=1)


def trees(lesson: Lesson) -> tuple[Trees, Table] | None:
    columns, classes = join(lesson.signals)[:, 0], len(lesson.shares)
    if len(columns) < _LEAST_SEEDS or classes > _MOST_CLASSES or lesson.folds.max() < 0:
        return None
    lightgbm = require("lightgbm", extra="features")
    count = min(int(lesson.folds.max()) + 1, _MOST_MODELS)
    # Every node goes down every tree, so a larger graph gets fewer and bolder ones.
    rounds = int(np.clip(_VISITS / (lesson.nodes * (classes if classes > 2 else 1)), 15, 50))
    task = (
        {"objective": "binary"}
        if classes == 2
        else {"objective": "multiclass", "num_class": classes}
    )
    settings = _SETTINGS | _REPEATABLE | task | {"learning_rate": 5 / rounds}
    answers = np.zeros(lesson.labels.shape, columns.dtype)

    def grow(model: int) -> str:
        is_hidden = _model_of(lesson.folds, count) == model
        data = lightgbm.Dataset(columns[~is_hidden], lesson.labels[~is_hidden].argmax(axis=1))
        booster = lightgbm.train(settings, data, rounds, keep_training_booster=True)
        text: str = booster.model_to_string()
        answers[is_hidden] = _scores(Forest(text), columns[is_hidden], lesson.shares)
        return text

    return Trees(lesson.shares, lesson.workers.each(grow, range(count + 1))), answers


def _model_of(folds: Table, count: int) -> Table:
    return np.where(folds < 0, -1, folds % count)


def _scores(forest: Forest, columns: Table, shares: Table) -> Table:
    if len(shares) == 2:
        logits = forest.scores(columns.astype(np.float64), 1) * [-0.5, 0.5]
    else:
        logits = forest.scores(columns.astype(np.float64), len(shares))
    scores: Table = (logits - np.log(shares)).astype(shares.dtype)
    return scores
