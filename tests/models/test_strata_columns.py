import numpy as np
import pytest

from rockhead.algorithms.models.strata_columns import Columns


@pytest.mark.parametrize(
    ("log", "depth", "reached"),
    [
        ([(0, 2, 0), (2, 9, 1), (9, 20, 2)], [2, 9], [True, True]),
        ([(0, 2, 0), (2, 20, 2)], [2, 2], [True, True]),  # no clay
        ([(0, 9, 1), (9, 20, 2)], [0, 9], [True, True]),  # no fill
        ([(0, 2, 0), (2, 6, 1)], [2, 6], [True, False]),
        ([(0, 2, 0)], [2, 2], [False, False]),
        ([(0, 2, 0), (2, 5, 1), (5, 6, 2), (6, 9, 1), (9, 20, 2)], [2, 9], [True, True]),  # a boulder
        ([(0, 2, 0), (2, 5, 1), (5, 6, 2), (6, 9, 1)], [2, 9], [True, False]),
        ([(0, 2, 0), (2, 9, 2), (9, 10, 1), (10, 20, 2)], [2, 2], [True, True]),  # a seam in rock
        ([(0, 2, 0), (3, 5, 1), (9, 20, 2)], [3, 9], [True, True]),  # gaps
    ],
)
def test_contacts_of_a_log(log, depth, reached):
    columns = Columns.of([np.array(log, float)], 3)
    assert columns.depth.tolist() == [depth]
    assert columns.reached.tolist() == [reached]


def test_any_log_gives_ordered_contacts_and_omega_counts_its_samples():
    generator = np.random.default_rng(0)
    for _ in range(200):
        edges = np.append(0, np.cumsum(generator.integers(1, 40, 8))) / 10
        log = np.column_stack([edges[:-1], edges[1:], generator.integers(0, 4, 8)])
        columns = Columns.of([log], 4)
        assert (np.diff(columns.depth) >= 0).all()
        assert (np.diff(columns.reached.astype(int)) <= 0).all()
        guess, samples = np.sort(generator.uniform(0, 20, 3)), np.arange(0.05, edges[-1], 0.1)
        right = np.searchsorted(guess, samples) == log[np.searchsorted(edges, samples) - 1, 2]
        assert columns.samples_right(guess[None]).ravel().tolist() == [right.sum(), len(samples)]
