import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from dwalks.model.algebra import cross_product, orthonormal, product
from dwalks.model.workers import ALONE, working
from dwalks.options import Options


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@given(rows=st.integers(0, 9000), inner=st.integers(1, 40), columns=st.integers(1, 70))
def test_products_are_numpys_on_any_number_of_threads(form, rows, inner, columns):
    rng = np.random.default_rng(rows)
    matrix = rng.normal(size=(rows, inner)) * (rng.random((rows, inner)) < 0.3)
    table = rng.normal(size=(inner, columns))
    with working(Options(threads=3)) as workers:
        shared = product(form(matrix), table, workers)
        gram = cross_product(shared, matrix, workers)
        np.testing.assert_array_equal(shared, product(form(matrix), table))
        np.testing.assert_array_equal(gram, cross_product(shared, matrix, ALONE))
    np.testing.assert_allclose(shared, matrix @ table, atol=1e-12)
    np.testing.assert_allclose(gram, shared.T @ matrix, atol=1e-9)


def test_orthonormal_vectors_span_the_same_space():
    vectors = np.random.default_rng(0).normal(size=(500, 6))
    basis, squares = orthonormal(vectors, ALONE)
    np.testing.assert_allclose(basis @ (basis.T @ vectors), vectors, atol=1e-3)
    np.testing.assert_allclose(squares[::-1], np.linalg.svd(vectors)[1] ** 2, rtol=1e-3)
