"""The report of a fit."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import hillside
import numpy as np
import pytest
from hole_tables import FIELDS, clean_rows, layer_of
from report_text import Report

import support
from rockhead.algorithms.errors import Cancelled
from rockhead.algorithms.geodata.outcomes import Note, Outcomes
from rockhead.algorithms.models.distribution import Distribution
from rockhead.algorithms.models.interface import Fit
from rockhead.algorithms.products.fitting import FittedSite
from rockhead.algorithms.products.report.fit_report import write_fit_report
from rockhead.algorithms.products.site_model import SiteModel
from rockhead.algorithms.progress import Progress


def planted(count, stated_sd=2.0, unit=1.0, **facts):
    """The errors are normal with an SD of 2 m, so they average 1.6 m."""
    random = np.random.default_rng(0)
    xy = random.uniform(0, 5000, (count, 2))
    mean = 20 + xy[:, 0] / 100
    holes = support.boreholes(xy, 100, random.normal(mean, 2))
    fit = Fit(
        None, Distribution.normal(mean, stated_sd), np.zeros(count, bool), folds=np.arange(count) % 5, **facts
    )
    notes = {row: (Note("duplicate" if row < count - 1 else "outlier"),) for row in range(count // 2, count)}
    outcomes = Outcomes(holes.ids, np.arange(count), ~holes.reached, notes)
    site = SiteModel(None, hillside.UTM, holes, None, (), unit, {})
    return FittedSite(site, fit, outcomes, {}, {"Method": "Planted", "Seed": "1"}, {}, np.empty(0))


def written(fitted, folder):
    write_fit_report(fitted, folder / "report.html")
    return Report(folder / "report.html")


def test_a_fit_reports_the_numbers_that_it_returns_and_keeps_text_as_text(run, tmp_path):
    rows = clean_rows(28)
    rows[0]["id"] = r"$\oops$"
    rows += [rows[1] | {"id": name, "depth": ""} for name in ("<b>", "=1+1", "<script>x</script>")]
    dem, path = hillside.write_dem(tmp_path / "dem.tif", 60), tmp_path / "report.html"
    found = run("kriging", INPUT=layer_of(tmp_path, rows), DEM=dem, OUTPUT_REPORT=path, **FIELDS)
    report = Report(path)
    assert report.headings == [
        "How far to trust this map",
        "Inputs, settings and versions",
        "Holes left out or flagged",
        "Held-out against logged",
        "Calibration",
        "Error against distance to the nearest hole",
        "Residual map",
        "What the model learnt",
    ]
    assert report.is_self_contained() and len(report.sources) == 4
    assert {"<b>", "=1+1", "<script>x</script>"} <= set(report.pieces)
    assert report.row("Root mean square error (RMSE)", 2)[1] == f"{found['RMSE']:.2f} m"
    assert report.row("90 % coverage", 2)[1] == f"{100 * found['COVERAGE_90']:.0f} %"
    assert "Of the 5 holes that stopped short" in report.text and "DEM's error too" in report.text
    assert str(tmp_path) not in report.text


@pytest.mark.parametrize("reached", [1, 5])
def test_five_holes_on_a_line_at_one_depth_open_with_a_warning(run, tmp_path, reached):
    rows = [
        row | {"x": 400_500 + 50 * number, "y": 4_639_000, "depth": 7, "reached": int(number < reached)}
        for number, row in enumerate(clean_rows(5))
    ]
    run("kriging", INPUT=layer_of(tmp_path, rows), OUTPUT_REPORT=tmp_path / "report.html", **FIELDS)
    report = Report(tmp_path / "report.html")
    assert "not to design on" in report.row("How far to trust this map", 1)[0]
    assert "too few to judge by" in report.text and not re.search(r"\b(nan|inf)\b", report.text)


def test_a_province_makes_a_small_report_that_keeps_the_rare_flag(tmp_path):
    report = written(planted(120_000), tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 500_000
    assert "out by 1.6 m on average" in report.text and "held 90 % of them, as it should" in report.text
    assert report.row("duplicate", 1) == ["59,999"] and report.row("119999", 1) == ["outlier"]


def test_narrow_intervals_are_called_so_and_feet_are_feet(tmp_path):
    report = written(planted(2000, stated_sd=1, unit=0.3048), tmp_path)
    assert "Allow for more uncertainty" in report.text
    assert float(re.search(r"out by ([\d.]+) ft on average", report.text)[1]) == pytest.approx(5.24, abs=0.2)


def test_importance_and_relevance_vectors_are_drawn_alike_on_any_thread(tmp_path):
    fitted = planted(50, importance={r"covariate $\oops$": 0.7, "x": 0.3}, relevance_vectors=np.ones((3, 2)))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(written, [fitted] * 2, [tmp_path / "a", tmp_path / "b"])
    assert first.sources == second.sources and len(first.sources) == 6
    assert {"Feature importance", "Relevance vectors"} <= set(first.pieces)


def test_outcrops_are_not_scored(tmp_path):
    fitted = planted(50)
    holes = replace(fitted.site.holes, outcrop=np.arange(50) >= 40)
    assert (
        "each of the 40 holes"
        in written(replace(fitted, site=replace(fitted.site, holes=holes)), tmp_path).text
    )


def test_a_cancel_keeps_the_earlier_report(tmp_path):
    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(Cancelled):
        write_fit_report(planted(5), path, Progress(cancelled=lambda: True))
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_a_report_needs_neither_pyplot_nor_scikit_learn():
    code = (
        "import sys, support, rockhead.algorithms.products.report.fit_report;"
        "sys.exit(any(name in sys.modules for name in ('sklearn', 'matplotlib.pyplot', 'xgboost')))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=support.ROOT / "tests", check=False).returncode == 0
    )
