import numpy as np
import pytest
from scipy.stats import multivariate_normal

from rockhead.algorithms.models.kernels import KERNELS, kernel_matrix
from rockhead.algorithms.models.sparse_bayes import sparse_regression
from rockhead.algorithms.models.swarm import best_widths
from rockhead.algorithms.progress import SILENT


@pytest.mark.parametrize("kernel", KERNELS)
def test_it_agrees_with_fastrvm(kernel):
    import fastrvm

    random = np.random.default_rng(0)
    points = random.uniform(-8, 8, (150, 1))
    target = np.sinc(points[:, 0] / np.pi) + random.normal(0, 0.1, 150)
    design = kernel_matrix(kernel, points, points, np.array([3.0])).astype(float)
    theirs = fastrvm.RVR(kernel="precomputed", fit_intercept=False).fit(design, target)
    ours = sparse_regression(design, target, 1e-6, 50, tolerance=1e-4)

    difference = (
        design[:, ours.columns] @ ours.weights - design[:, theirs.relevance_] @ theirs.dual_coef_.ravel()
    )
    assert np.sqrt(np.mean(difference**2)) < 0.02
    assert ours.noise == pytest.approx(0.01, rel=0.3)
    assert ours.log_evidence == pytest.approx(theirs.scores_[-1] - 75 * np.log(2 * np.pi), abs=2)


def test_it_finds_the_planted_columns():
    random = np.random.default_rng(1)
    design = random.normal(size=(200, 30))
    found = sparse_regression(design, design[:, [3, 17]] @ [2, -1] + random.normal(0, 0.01, 200), 0.01, 10)
    assert list(found.columns) == [3, 17]
    assert found.weights == pytest.approx([2, -1], abs=0.01)


def test_with_nothing_to_find_the_evidence_is_that_of_noise():
    target = np.array([1.0, -1.0] * 10)
    found = sparse_regression(np.ones((20, 1)), target, 0.01, 5)
    assert not len(found.columns)
    assert found.log_evidence == pytest.approx(multivariate_normal(np.zeros(20)).logpdf(target))


def test_the_kernels_are_the_papers():
    at_two_widths = [
        kernel_matrix(name, np.array([[6.0]]), np.zeros((1, 1)), np.array([3.0])) for name in KERNELS
    ]
    assert np.ravel(at_two_widths) == pytest.approx([np.exp(-4), 1 / 5, np.exp(-2)])


def test_the_swarm_finds_the_higher_of_two_peaks():
    def evidence(widths):
        return max(-np.sum(np.log(widths / [2, 3]) ** 2), 1 - np.sum(np.log(widths / [40, 9]) ** 2))

    widths, _ = best_widths(evidence, np.array([[1, 100], [1, 100]]), 1.05, 0, SILENT)
    assert widths == pytest.approx([40, 9], rel=0.05)
