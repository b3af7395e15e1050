import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwalks import InputError
from dwalks._core.primitives import Forest


def grown(columns, classes):
    codes = (np.abs(columns).sum(axis=1) * 2).astype(int) % classes
    task = {"objective": "multiclass", "num_class": classes, "verbose": -1, "num_threads": 1}
    settings = task | {"min_data_in_leaf": 3}
    return lightgbm.train(settings, lightgbm.Dataset(columns, codes), 4)


@given(rows=st.integers(2, 300), width=st.integers(1, 5), classes=st.integers(2, 4))
def test_a_forest_scores_as_lightgbm_does(rows, width, classes):
    rng = np.random.default_rng(rows)
    booster = grown(rng.normal(size=(rows, width)).round(1), classes)
    # Some of these lie on a threshold.
    asked = rng.normal(size=(rows, width)).round(2)
    scores = Forest(booster.model_to_string()).scores(asked, classes)
    np.testing.assert_array_equal(scores, booster.predict(asked, raw_score=True, num_threads=1))


def test_damaged_trees_and_other_columns_are_refused():
    columns = np.random.default_rng(0).normal(size=(200, 3))
    text = grown(columns, 2).model_to_string()
    with pytest.raises(InputError, match="other columns"):
        Forest(text).scores(columns[:, :1], 2)
    for damaged in ("", text.replace("threshold=", "threshold=x"), text[: len(text) // 2]):
        with pytest.raises(InputError, match="trees cannot be read"):
            Forest(damaged)
