import numpy as np
import pytest
import shapely
from planted import Ramp, on_collars

import support
from rockhead.algorithms.products.suggestion_places import spread_over, suggestion_table, united
from rockhead.algorithms.products.suggestions import suggest
from rockhead.algorithms.progress import SILENT


@pytest.mark.parametrize("seed", range(3))
def test_each_choice_is_the_best_that_solving_afresh_finds(seed):
    holes, area, candidates = (
        support.boreholes(np.random.default_rng([seed, n]).uniform(0, 1000, (n, 2)), 50, 20)
        for n in (8, 60, 25)
    )

    def variance(rows):
        known = support.boreholes(np.vstack([holes.xy, candidates.xy[rows]]), 50, 20)
        among, across = Ramp().correlation(known, known), Ramp().correlation(known, area)
        np.fill_diagonal(among, 1)
        return 1 - (across * np.linalg.solve(among, across)).sum(axis=0)

    found = suggest(Ramp(), holes, area.locations, np.ones(60), candidates.locations, 6, None, SILENT)
    for rank, row in enumerate(found.rows):
        before = list(found.rows[:rank])
        left = {c: (variance([*before, c]) / variance([])).mean() for c in range(25) if c not in before}
        assert row == min(left, key=left.get)
        assert found.benefit[: rank + 1].sum() == pytest.approx(1 - left[row], abs=1e-3)
        assert found.sd_after[rank] == pytest.approx(2 * left[row] ** 0.5, abs=1e-2)


def test_a_design_level_draws_holes_to_where_rockhead_crosses_it():
    ground, area = on_collars(support.boreholes([[0, 0], [2000, 0]], 50, 20)), shapely.box(0, 0, 2000, 500)
    candidates = spread_over(area, 200, 0.5)[0]
    rows, table = suggestion_table(ground, area, candidates, 3, 0.0, SILENT)
    x = candidates[rows, 0]
    assert np.abs(x - 1500).max() < 150
    assert table["drill_to"] == pytest.approx(20 + x / 50 + 2 * 1.2816, abs=1e-2)
    plain, settled = (
        suggestion_table(ground, area, candidates, 3, level, SILENT)[0] for level in (None, -900)
    )
    assert candidates[plain, 0].min() < 1000
    assert settled.tolist() == plain.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "POLYGON ((0 0, 900 900, 900 0, 0 900, 0 0))",
        "MULTIPOLYGON (((0 0, 9 0, 0 9, 0 0)), ((5e4 0, 50009 0, 5e4 9, 5e4 0)))",
        "LINESTRING Z (0 0 1, 7e4 7e4 2, 9e4 0 3)",
    ],
)
def test_points_stand_for_an_area_of_any_shape(text):
    area = united(np.array([shapely.from_wkt(text), None]), 10)
    xy, shares = spread_over(area, 500)
    assert 400 < len(xy) < 1200
    assert shapely.intersects_xy(area, xy).all()
    assert shares.sum() == pytest.approx(1)
    assert shares @ xy == pytest.approx(area.centroid.coords[0], abs=area.length / 1000)
