"""Reading between the cells of an array. Positions count from the centre of its first cell."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix

CHUNK = 16_384  # points at a time: their temporaries stay in the processor's cache
_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))  # diagonals last


def by_tile(column: np.ndarray, row: np.ndarray, side: int) -> Iterator[tuple[int, int, np.ndarray]]:
    """Points grouped by square tiles of `side`: a tile's column and row, and the numbers of points in it."""
    if not len(column):
        return
    across, down = np.floor(column / side).astype(np.int64), np.floor(row / side).astype(np.int64)
    key = (down - down.min()) * (np.ptp(across) + 1) + (across - across.min())
    key = key.astype(np.min_scalar_type(key.max()))  # small integers sort in linear time
    order = np.argsort(key, kind="stable")
    for points in np.split(order, np.flatnonzero(np.diff(key[order])) + 1):
        yield int(across[points[0]]), int(down[points[0]]), points


def extended(values: np.ndarray) -> np.ndarray:
    """A copy in which each NaN beside known cells continues their slope, or failing that their value.

    It looks two cells away, so the two outermost rings are left as they are.
    """
    missing = np.isnan(values)
    if not missing.any():
        return values
    near = ~(missing[1:-3] & missing[2:-2] & missing[3:-1])
    fringe = np.zeros_like(missing)
    fringe[2:-2, 2:-2] = missing[2:-2, 2:-2] & (near[:, 1:-3] | near[:, 2:-2] | near[:, 3:-1])
    cells = np.flatnonzero(fringe)
    steps = np.array([down * values.shape[1] + right for down, right in _DIRECTIONS])[:, None]
    first, second = values.take(cells + steps), values.take(cells + 2 * steps)
    sloping = 2 * first - second
    sloping[4:, ~np.isnan(sloping[:4]).all(axis=0)] = np.nan  # diagonals reach further, so are a last resort
    result = values.copy()
    result.put(cells, np.nanmean(np.where(np.isnan(sloping).all(axis=0), first, sloping), axis=0))
    return result


def _cubic_weights(position: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The first of four cells, and their weights in cubic convolution (Catmull-Rom)."""
    cell = np.floor(position)
    t = position - cell
    before, after = -0.5 * t * (1 - t) ** 2, -0.5 * t * t * (1 - t)
    second = t + before - 2 * after
    return cell.astype(np.intp) - 1, [before, 1 - before - second - after, second, after]


def cubic(values: np.ndarray, column: np.ndarray, row: np.ndarray) -> np.ndarray:
    """The surface with a continuous slope that passes through every cell's centre, at points."""
    flat, width, result = values.ravel(), values.shape[1], np.zeros(len(column))
    for start in range(0, len(column), CHUNK):
        part = slice(start, start + CHUNK)
        (left, across), (top, down) = _cubic_weights(column[part]), _cubic_weights(row[part])
        corner = top * width + left
        for i, weight in enumerate(down):
            result[part] += weight * sum(across[j] * flat[i * width + j :].take(corner) for j in range(4))
    return result


def cubic_on_grid(values: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`cubic` at every crossing of `columns` and `rows`, an axis at a time."""
    for positions in (columns, rows):
        first, weights = _cubic_weights(positions)
        values = _blend(first[:, None] + np.arange(4), np.column_stack(weights), values.T)
    return values


def spline(values: np.ndarray, column: np.ndarray, row: np.ndarray) -> np.ndarray:
    """The quadratic B-spline of (rows, columns, layers) at points: smooth, and it never overshoots."""
    height, width, layers = values.shape
    (left, across), (top, down) = _spline_weights(column), _spline_weights(row)
    corner = top * width + left
    cells, weights = np.empty((len(column), 9), np.int32), np.empty((len(column), 9), np.float32)
    for tap, (i, j) in enumerate(np.ndindex(3, 3)):
        np.add(corner, i * width + j, out=cells[:, tap])
        np.multiply(down[i], across[j], out=weights[:, tap])
    return _blend(cells, weights, values.reshape(height * width, layers))


def _spline_weights(position: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    cell = np.rint(position)
    t = (position - cell).astype(np.float32)
    return cell.astype(np.int32) - 1, [0.5 * (0.5 - t) ** 2, 0.75 - t * t, 0.5 * (0.5 + t) ** 2]


def _blend(sources: np.ndarray, weights: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Row k is the sum of the table's rows `sources[k]`, times `weights[k]`."""
    starts = np.arange(0, sources.size + 1, sources.shape[1], dtype=np.int32)
    return csr_matrix((weights.ravel(), sources.ravel(), starts), (len(sources), len(table))) @ table
