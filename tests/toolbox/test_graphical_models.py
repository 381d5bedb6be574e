"""The models that ship, and Rockhead's algorithms inside other models and batches."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import hillside
import numpy as np
import pytest
import shapely
from ags_text import ags4, geol, loca
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildDependency,
    QgsProcessingModelChildParameterSource,
    QgsProject,
    QgsVectorLayer,
)

import support

CONTOURS, SHEETS, AGS = "Boreholes to contours and DXF", "Fit once then map sheets", "AGS files to a map"
XY = hillside.scattered(60, margin=200)
OFFLINE_DISPLAY = ["unshare", "--net", "xvfb-run", "--auto-servernum"]
Source = QgsProcessingModelChildParameterSource


@pytest.fixture(scope="module")
def site(qgis_app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a site")
    features = [
        {"type": "Feature", "properties": {"depth": depth}, "geometry": shapely.Point(xy).__geo_interface__}
        for xy, depth in zip(XY, hillside.depth(*XY.T), strict=True)
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:26916"}}
    holes = folder / "holes.geojson"
    holes.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return {
        "INPUT": str(holes),
        "DEPTH_FIELD": "depth",
        "DEM": str(hillside.write_dem(folder / "dem.tif", 50)),
    }


def level_error(path):
    x, y = hillside.cell_centres(path).T
    return np.median(np.abs(hillside.read(path).ravel() - (hillside.ground(x, y) - hillside.depth(x, y))))


def test_the_models_come_and_go_with_the_plugin(tmp_path):
    script = f"""
import os, support
support.start_qgis({str(tmp_path)!r})
from qgis.core import QgsApplication
registry = QgsApplication.processingRegistry()
def count():
    models = [registry.algorithmById("rockhead:" + name) for name in {[CONTOURS, SHEETS, AGS]!r}]
    print(sum(bool(one and one.validate()[0] and one.parameterDefinition("report")) for one in models))
count()
support._alive[1].unload()
count()
plugin = support.sys.modules["rockhead"].classFactory(None)
plugin.initProcessing()
count()
support.sys.stdout.flush()
os._exit(0)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=support.ROOT / "tests", capture_output=True, text=True
    )
    assert done.stdout.split() == ["3", "0", "3"], done.stderr


def test_contours_reach_cad_at_their_levels_through_qgis_process(site, tmp_path):
    outputs = {"rockhead_level": "level.tif", "rockhead_contours": "contours.gpkg", "dxf": "for cad.dxf"}
    paths = {name: tmp_path / file for name, file in outputs.items()}
    done = support.qgis_process(support.plugin_environment(tmp_path), CONTOURS, **site, **paths)
    assert done.returncode == 0, done.stderr
    assert level_error(paths["rockhead_level"]) < 1
    drawing = QgsVectorLayer(str(paths["dxf"]))
    vertices = np.array(
        [(v.x(), v.y(), v.z()) for line in drawing.getFeatures() for v in line.geometry().vertices()]
    )
    levels = {contour["level"] for contour in QgsVectorLayer(str(paths["rockhead_contours"])).getFeatures()}
    assert set(vertices[:, 2]) == levels
    assert len(levels) > 5
    assert all(level % 2 == 0 for level in levels)
    assert min(np.diff(sorted(levels))) == 2
    mapped = hillside.opened(paths["rockhead_level"]).sample(vertices[:, :2], hillside.UTM)
    assert np.nanmedian(np.abs(mapped - vertices[:, 2])) < 0.1


def test_one_fit_maps_every_sheet(run, site, tmp_path):
    west, south, east, north = hillside.BOUNDS
    halves = [
        ("W", shapely.box(west, south, west + 1500, north)),
        ("E", shapely.box(west + 1500, south, east, north)),
    ]
    index = hillside.write_polygons(tmp_path / "index.geojson", halves)
    folder, model = tmp_path / "sheets", tmp_path / "site.rockhead"
    run(SHEETS, **site, SHEETS=index, NAME_FIELD="name", model=model, sheet_folder=folder)
    run("applymodel", MODEL=model, DEM=site["DEM"], OUTPUT_LEVEL=tmp_path / "whole.tif")
    joined = np.hstack([hillside.read(folder / f"{name}_level.tif") for name in "WE"])
    np.testing.assert_allclose(joined, hillside.read(tmp_path / "whole.tif"), atol=1e-3)
    assert level_error(tmp_path / "whole.tif") < 1


def test_ags_files_become_a_loaded_map(site, tmp_path):
    import processing

    for name, xy in {"one": XY[:30], "two": XY[30:]}.items():
        holes = [(f"BH{number}", x, y, hillside.ground(x, y)) for number, (x, y) in enumerate(xy)]
        strata = []
        for hole, x, y, _ in holes:
            rock = hillside.depth(x, y)
            strata += [
                (hole, 0, rock, "Dense GRAVEL of sandstone"),
                (hole, rock, rock + 3, "Strong SANDSTONE"),
            ]
        (tmp_path / f"{name}.ags").write_text(ags4(loca(*holes), geol(*strata)))
    project, context = QgsProject(), QgsProcessingContext()
    context.setProject(project)
    outputs = dict.fromkeys(["intervals", "rockhead_picks", "rockhead_level"], "TEMPORARY_OUTPUT")
    parameters = {"FOLDER": str(tmp_path), "CRS": "EPSG:26916", "DEM": site["DEM"], **outputs}
    processing.runAndLoadResults(f"rockhead:{AGS}", parameters, context=context)
    layers = {
        layer.name(): layer
        for layer in [*project.mapLayers().values(), *QgsProject.instance().mapLayers().values()]
    }
    assert layers["Rockhead picks"].featureCount() == 60
    assert layers["Rockhead level"].renderer().type() == "singlebandpseudocolor"
    assert level_error(layers["Rockhead level"].source()) < 1
    QgsProject.instance().clear()


def add_step(model, name, algorithm, after=None, **parameters):
    step = QgsProcessingModelChildAlgorithm(algorithm)
    step.setChildId(name)
    step.setDescription(name)
    for key, value in parameters.items():
        step.addParameterSources(key, [value if isinstance(value, Source) else Source.fromStaticValue(value)])
    if after:
        step.setDependencies([QgsProcessingModelChildDependency(*after)])
    model.addChildAlgorithm(step)
    return model.childAlgorithm(name)


def run_model(model):
    import processing

    context = QgsProcessingContext()
    return processing.run(model, {}, context=context)["CHILD_RESULTS"], context


@pytest.mark.parametrize(("least", "taken"), [(0.5, "trusted"), (1.01, "doubted")])
def test_a_model_branches_on_coverage(site, least, taken):
    model = QgsProcessingModelAlgorithm("branching")
    add_step(model, "fit", "rockhead:kriging", **site)
    tests = {"trusted": f"@fit_COVERAGE_90 >= {least}", "doubted": f"@fit_COVERAGE_90 < {least}"}
    branch = add_step(model, "branch", "native:condition", after=("fit",))
    branch.setConfiguration(
        {"conditions": [{"name": name, "expression": test} for name, test in tests.items()]}
    )
    for name in tests:
        coverage = Source.fromChildOutput("fit", "COVERAGE_90")
        add_step(model, name, "native:calculateexpression", after=("branch", name), INPUT=coverage)
    results, _ = run_model(model)
    assert results.keys() & tests.keys() == {taken}
    assert float(results[taken]["OUTPUT"]) == pytest.approx(results["fit"]["COVERAGE_90"])


def test_temporary_outputs_feed_native_algorithms(site, tmp_path):
    model = QgsProcessingModelAlgorithm("chained")
    add_step(model, "fit", "rockhead:kriging", **site)
    add_step(
        model,
        "map",
        "rockhead:applymodel",
        MODEL=Source.fromChildOutput("fit", "OUTPUT_MODEL"),
        DEM=site["DEM"],
    )
    holes, depth = (
        Source.fromChildOutput("fit", "OUTPUT_BOREHOLES"),
        Source.fromChildOutput("map", "OUTPUT_DEPTH"),
    )
    add_step(model, "sample", "native:rastersampling", INPUT=holes, RASTERCOPY=depth, COLUMN_PREFIX="mapped")
    sampled = Source.fromChildOutput("sample", "OUTPUT")
    add_step(model, "sum", "native:basicstatisticsforfields", INPUT_LAYER=sampled, FIELD_NAME="mapped1")
    results, _ = run_model(model)
    assert results["sum"]["COUNT"] == 60
    assert results["sum"]["MEAN"] == pytest.approx(hillside.depth(*XY.T).mean(), abs=0.3)


def batch_in_desktop(folder, algorithm, rows):
    if (
        not shutil.which("unshare")
        or subprocess.run([*OFFLINE_DISPLAY, "true"], capture_output=True).returncode
    ):
        pytest.skip("the desktop needs xvfb-run, and unshare to keep it off the network")
    job = folder / "job.json"
    rows = [{"PARAMETERS": parameters, "OUTPUTS": outputs} for parameters, outputs in rows]
    job.write_text(json.dumps({"algorithm": f"rockhead:{algorithm}", "rows": rows}))
    environment = {**support.plugin_environment(folder), "ROCKHEAD_BATCH": str(job), "QT_QPA_PLATFORM": "xcb"}
    script = Path(__file__).with_name("batch_in_desktop.py")
    command = [*OFFLINE_DISPLAY, "qgis", "--nologo", "--noversioncheck", "--code", str(script)]
    subprocess.run(command, env=environment, capture_output=True, timeout=600, check=False)
    return json.loads((folder / "outcome.json").read_text())


def test_the_desktops_batch_dialog_runs_each_row_and_passes_a_bad_one(site, tmp_path):
    """Outputs that are left blank are skipped."""
    changes = {"fine": {"CELL_SIZE": 25}, "bad": {"CELL_SIZE": 0.001}, "own": {}}
    rows = [
        ({**site, **change}, {"OUTPUT_LEVEL": str(tmp_path / f"{name}.tif")})
        for name, change in changes.items()
    ]
    outcome = batch_in_desktop(tmp_path, "kriging", rows)
    made = [str(tmp_path / f"{name}.tif") for name in ("fine", "own")]
    assert sorted(outcome.get("layers", [])) == made, outcome["log"]
    assert [hillside.read(path).shape for path in made] == [(120, 120), (60, 60)]
    assert max(map(level_error, made)) < 1
    assert "Traceback" not in outcome["log"]
    assert {f"rockhead:{name}" for name in (CONTOURS, SHEETS, AGS)} <= set(outcome["listed"])
    assert not [name for name in outcome["listed_after_unload"] if name.startswith("rockhead:")]
