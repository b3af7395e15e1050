"""Linear algebra on tall tables: products that the workers share, and conjugate gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dwalks._core.newcomers import add_sums
from dwalks.model.network import Table
from dwalks.model.short_rows import by_column, column_sums
from dwalks.model.workers import ALONE, Workers
from dwalks.options import Options


def product(matrix: Any, table: Table, workers: Workers = ALONE) -> Table:
    """`matrix @ table`, for an array or a CSR matrix."""
    result = np.empty((matrix.shape[0], table.shape[1]), table.dtype)
    if isinstance(matrix, np.ndarray):
        workers.map(lambda rows: np.matmul(matrix[rows], table, result[rows]), *matrix.shape)
        return result
    # SciPy's own product is several times slower.
    offsets, table = matrix.indptr.astype(np.int64), np.require(table, None, ["C", "A"])
    cells = matrix.indices.astype(np.uint32), matrix.data.astype(table.dtype, copy=False)
    options = Options(double=table.dtype == np.float64)

    def multiply(rows: slice) -> None:
        result[rows] = 0
        add_sums((offsets[rows.start : rows.stop + 1], *cells), table, result[rows], options)

    workers.map(multiply, *result.shape)
    return result


def cross_product(left: Table, right: Table, workers: Workers) -> Table:
    """`left.T @ right`, in float64."""
    # Blocks are long even where rows are wide, since each gives a whole product to add up.
    parts = workers.map(lambda rows: left[rows].T @ right[rows], len(left), min(left.shape[1], 64))
    return np.asarray(np.sum(parts, axis=0, dtype=np.float64))


def orthonormal(vectors: Table, workers: Workers) -> tuple[Table, Table]:
    """The left singular vectors and the squared singular values, from the weakest up.

    Directions that are no stronger than rounding are not blown up.
    """
    values, rotation = np.linalg.eigh(cross_product(vectors, vectors, workers))
    values += max(values[-1] * 1e-5, 1e-30)
    return product(vectors, (rotation / np.sqrt(values)).astype(vectors.dtype), workers), values


def visible_mean(values: Table, visible: Table) -> Table:
    """The mean of seeds x runs x classes over the seeds at which `visible` is 1."""
    means: Table = column_sums(values * visible) / column_sums(visible)
    return means


def centred(values: Table, visible: Table) -> Table:
    """Less that mean, and 0 at the seeds that are hidden."""
    differences: Table = by_column(np.subtract, values, visible_mean(values, visible))
    differences *= visible
    return differences


def dot(left: Table, right: Table) -> Table:
    """For each run of seeds x runs x classes, and the same for each of its classes."""
    products: Table = column_sums(left * right).sum(axis=1, keepdims=True)
    return products.repeat(left.shape[2], axis=1)


def line_search(direction: Table, image: Table, size: Table) -> Table:
    """The best stride along `direction`, given its `image` under the system."""
    curvature = dot(direction, image)
    strides: Table = np.where(curvature > 1e-20, size, 0) / np.maximum(curvature, 1e-20)
    return strides


def conjugate_gradients(system: Callable[[Table], Table], targets: Table, steps: int) -> Table:
    """Some steps towards system(x) = targets, for each run."""
    solution, residual = np.zeros_like(targets), targets.copy()
    direction, size = targets, dot(targets, targets)
    negligible = size * 1e-8 + 1e-30
    for _ in range(steps):
        image = system(direction)
        # Once a run has converged, further steps would only amplify rounding.
        stride = line_search(direction, image, size) * (size > negligible)
        solution += stride * direction
        residual -= stride * image
        size, before = dot(residual, residual), size
        direction = residual + size / (before + negligible) * direction
    return solution
