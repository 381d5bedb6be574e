from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from planted import Ramp, on_collars
from scipy.stats import norm

import support
from rockhead.algorithms.products.section import Units, profiles, section_columns
from rockhead.algorithms.products.section_holes import spaced
from rockhead.algorithms.products.section_lines import alignments, project_holes
from rockhead.algorithms.products.section_plot import section_figure
from rockhead.algorithms.progress import SILENT

METRES = Units(1.0, 1.0)
HOLES = support.boreholes([[100, 10], [400, -20], [900, 0], [500, 300]], 50, 25)


def line(text):
    return alignments([shapely.from_wkt(text)], ["1"], 1.0)


def test_faces_cover_and_lengths_follow_from_a_known_rockhead():
    ground = on_collars(HOLES)
    (one,) = profiles(line("LINESTRING Z (0 0 20, 1000 0 20)"), 5, 4, ground, SILENT)
    lengths = one.face_lengths()
    table, rock = section_columns([one], [lengths], ground, METRES), 30 - one.chainage / 50
    assert table["p_rock"] == pytest.approx(norm.sf(22, rock, 2), abs=1e-3)
    assert table["p_soil"] == pytest.approx(norm.cdf(18, rock, 2), abs=1e-3)
    assert table["p_rock"] + table["p_mixed"] + table["p_soil"] == pytest.approx(1)
    assert table["rock_cover"] == pytest.approx(rock - 22, abs=1e-3)
    assert table["level_lo95"] == pytest.approx(rock - 3.92, abs=1e-2)
    assert table["level_hi50"] == pytest.approx(rock + 1.349, abs=1e-2)
    assert lengths == pytest.approx([400, 200, 400], abs=0.5)


@pytest.mark.parametrize(
    ("length", "last"), [(100, [90, 100]), (95, [90, 95]), (100.0000001, [90, 100]), (3, [0, 3])]
)
def test_stations_end_at_the_end_once(length, last):
    assert line(f"LINESTRING (0 0, {length} 0)")[0].stations(10)[-2:] == pytest.approx(last)


def test_chainage_is_in_plan_and_survives_a_repeated_vertex():
    (steep,) = line("LINESTRING Z (0 0 0, 30 0 -300, 30 0 -300, 30 40 100)")
    assert steep.length == 70
    assert steep.positions(np.array([50])).tolist() == [[30, 20]]
    assert steep.axis_levels(np.array([15, 50])).tolist() == [-150, -100]


def test_parts_that_follow_on_are_one_line_and_others_keep_their_order():
    first, second = line("MULTILINESTRING Z ((90 0 1, 50 0 2), (0 0 3, 0 5 3), (50 0 2, 40 0 4))")
    assert (first.name, first.length, first.levels.tolist()) == ("1 part 1", 50, [1, 2, 4])
    assert (second.name, second.length) == ("1 part 2", 5)


def test_offsets_are_positive_to_the_right_and_outcrops_are_no_holes():
    holes = replace(HOLES, outcrop=np.array([False, False, True, False]))
    near = project_holes(line("LINESTRING (0 0, 1000 0)")[0], holes)
    assert (near.chainage.tolist(), near.offset.tolist()) == ([100, 400], [-10, 20])


def test_the_ground_without_a_dem_meets_the_collars_and_levels_off():
    xy = np.array([[0, 0], [100, 0], [100, 0], [200, 0]])
    _, at = on_collars(support.boreholes(xy, [10, 19, 21, 14], 5)).locate(
        np.array([[x, 0.0] for x in (0, 50, 100, 9000)])
    )
    assert at.ground == pytest.approx([10, 15, 20, 14])


@pytest.mark.parametrize("seed", range(10))
def test_labels_are_spread_in_order_and_within_the_plot(seed):
    random = np.random.default_rng(seed)
    wanted = np.sort(random.beta(0.3, 0.3, random.integers(2, 50)) * 700)
    places = spaced(wanted, 10, 700)
    assert np.diff(places).min() > 10 - 1e-9
    assert places[0] >= 0
    assert places[-1] <= 700 + 1e-9


@pytest.mark.parametrize(
    "strata", [(), ("_fill", r"$\bad$", *(f"stratum with a long name, no. {n}" for n in range(9)))]
)
def test_no_text_overlaps_or_leaves_a_crowded_page(strata):
    random = np.random.default_rng(0)
    xy = np.column_stack([random.beta(0.5, 2, 400) * 5000, random.normal(0, 40, 400)])
    holes = support.boreholes(xy, 50, 20 + xy[:, 0] / 50, random.random(400) < 0.5)
    ground = on_collars(
        replace(holes, ids=np.array([rf"$\WWWWWWWW WWWWWWWW/{n}$" for n in range(400)])), Ramp(strata)
    )
    details = profiles(line("LINESTRING Z (0 0 60, 5000 0 -50)"), None, 8, ground, SILENT)
    figure = section_figure(details, ground, METRES, None, SILENT)
    FigureCanvasAgg(figure).draw()
    ticks = {
        label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) for label in axis.findobj(Text)
    }
    texts = [text for text in figure.findobj(Text) if text.get_text() and text not in ticks]
    texts += [figure.axes[1].xaxis.label, *figure.axes[1].get_xticklabels()]
    words = " ".join(text.get_text() for text in texts)
    assert words.count("WWW/") > 40
    for expected in ("exaggeration", "stopped short", "between collars", "above ground", *strata[:2]):
        assert expected in words
    boxes = [text.get_window_extent() for text in texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
