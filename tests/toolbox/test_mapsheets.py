import csv
import re
import shutil
import subprocess
import time

import hillside
import numpy as np
import pytest
import shapely
from hillside import NORTH, WEST, read, save_kriging, write_dem, write_polygons
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProject,
)

import support
from rockhead.algorithms.geodata.map_area import outlines_in
from rockhead.algorithms.products.sheet_index import index_sheets

QUARTERS = [
    shapely.box(WEST + x, NORTH - y - 1500, WEST + x + 1500, NORTH - y) for y in (0, 1500) for x in (0, 1500)
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    return save_kriging(folder / "site.rockhead", write_dem(folder / "dem.tif"))


@pytest.fixture
def inputs(model, tmp_path):
    return {
        "MODEL": model,
        "DEMS": [str(write_dem(tmp_path / "dem.tif"))],
        "SHEETS": write_polygons(tmp_path / "index.geojson", zip("abcd", QUARTERS, strict=True)),
        "NAME_FIELD": "name",
        "OUTPUT_FOLDER": tmp_path / "sheets",
    }


def counts(results):
    return results["MADE"], results["KEPT"], results["FAILED"]


def test_sheets_from_tiles_equal_the_whole_map_and_bad_ones_are_tabled(run, inputs, tmp_path):
    tiles = [str(write_dem(tmp_path / f"{n}.tif", bounds=box.bounds)) for n, box in enumerate(QUARTERS)]
    cut = shapely.Polygon([(WEST, NORTH), (WEST + 3000, NORTH), (WEST, NORTH - 2003)])
    rest = shapely.box(*hillside.BOUNDS) - cut
    index = [("=1+1", shapely.box(0, 0, 9, 9)), ("NT/18", cut), ("blank", None), ("..", rest)]
    changes = {
        "DEMS": tiles[::-1],
        "SHEETS": write_polygons(tmp_path / "odd.geojson", index),
        "CELL_SIZE": 12,
    }
    results = run("mapsheets", **inputs | changes)
    wholes = {f"OUTPUT_{kind}": tmp_path / f"{kind}.tif" for kind in ("LEVEL", "DEPTH", "SD")}
    run("applymodel", MODEL=inputs["MODEL"], DEM=inputs["DEMS"][0], CELL_SIZE=12, **wholes)
    for name, whole in wholes.items():
        np.testing.assert_allclose(read(results[name]), read(whole), atol=1e-3)
    rows = list(csv.DictReader((tmp_path / "sheets/sheets.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["file_stem"], row["status"]) for row in rows] == [
        ("'=1+1", "1_1", "failed"),
        ("NT/18", "NT_18", "made"),
        ("blank", "blank", "failed"),
        ("..", "sheet", "made"),
    ]
    assert "off the DEM" in rows[0]["reason"] and "no outline" in rows[2]["reason"]


def test_sheets_drawn_in_degrees_leave_no_gap_where_corners_are_not_shared():
    north = shapely.box(-88.5, 42, -88, 42.1)
    south = [shapely.box(west, 41.9, west + 0.25, 42) for west in (-88.5, -88.25)]
    shapes = np.array([north, *south, None, shapely.box(0, 95, 1, 96)])
    *moved, blank, nowhere = outlines_in(shapes, hillside.DEGREES, hillside.UTM)
    assert blank is None and nowhere is None
    assert shapely.union_all(shapely.buffer(moved, 0.01)).interiors[:] == []


@pytest.mark.parametrize("seed", range(20))
def test_any_names_give_safe_distinct_files_in_any_order(seed):
    random = np.random.default_rng(seed)
    pieces = ["a", "A", "_2", "/", "\\", "..", " ", "é", "e\u0301", "岩" * 60, "\0", ":", "sheet", "-"]
    names = ["".join(random.choice(pieces, random.integers(3))) for _ in range(40)]
    shapes = [shapely.box(n, 0, n + 1, 1) for n in range(40)]
    stems = [sheet.stem for sheet in index_sheets(names, shapes)]
    assert len({stem.casefold() for stem in stems}) == 40
    assert all(re.fullmatch(r"\w[\w-]*", stem) and len(stem.encode()) < 120 for stem in stems)
    assert [sheet.stem for sheet in index_sheets(names[::-1], shapes[::-1])] == stems[::-1]


def test_a_rerun_does_only_what_is_missing_or_out_of_date(run, inputs, tmp_path):
    folder, feedback = inputs["OUTPUT_FOLDER"], QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda _: (folder / "a_sd.tif").exists() and feedback.cancel())
    run("mapsheets", feedback, **inputs)
    assert counts(run("mapsheets", **inputs)) == (2, 2, 0)
    (folder / "a_sd.tif").unlink()
    (folder / "b_level.tif").write_bytes((folder / "b_level.tif").read_bytes()[:5000])
    write_dem(tmp_path / "dem.tif", compress="lzw")  # another file of the same values
    assert counts(run("mapsheets", **inputs)) == (2, 2, 0)

    write_dem(tmp_path / "dem.tif", surface=lambda x, y: hillside.ground(x, y) + 0.01)
    assert counts(run("mapsheets", **inputs)) == (4, 0, 0)
    other = save_kriging(tmp_path / "other.rockhead", tmp_path / "dem.tif", seed=1)
    for change in ({"MODEL": other}, {"CELL_SIZE": 30}, {"MAX_DISTANCE": 900}):
        inputs |= change
        assert counts(run("mapsheets", **inputs)) == (4, 0, 0)


def test_the_mosaics_load_styled(qgis_app, inputs):
    context, project = QgsProcessingContext(), QgsProject()
    context.setProject(project)
    parameters = {key: value if key == "DEMS" else str(value) for key, value in inputs.items()}
    algorithm = qgis_app.processingRegistry().createAlgorithmById("rockhead:mapsheets")
    results, _ = algorithm.run(parameters, context, QgsProcessingFeedback())
    assert len(context.layersToLoadOnCompletion()) == 4
    path = results["OUTPUT_LEVEL"]
    layer, details = (
        QgsProcessingUtils.mapLayerFromString(path, context),
        context.layerToLoadOnCompletionDetails(path),
    )
    details.postProcessor().postProcessLayer(layer, context, None)
    assert (details.name, layer.crs().authid()) == ("Rockhead level", "EPSG:26916")
    assert layer.renderer().classificationMax() == pytest.approx(read(path).max())


def test_the_old_files_of_a_failed_sheet_are_set_aside(run, inputs, tmp_path):
    run("mapsheets", **inputs)
    results = run(
        "mapsheets", **inputs | {"DEMS": [str(write_dem(tmp_path / "a.tif", bounds=QUARTERS[0].bounds))]}
    )
    assert counts(results) == (1, 0, 3) and read(results["OUTPUT_LEVEL"]).shape == (75, 75)
    assert [path.name for path in inputs["OUTPUT_FOLDER"].glob("b_level*")] == ["b_level.tif.outdated"]


def test_a_mistyped_cell_size_or_tile_is_refused_at_once(run, inputs):
    with pytest.raises(QgsProcessingException, match="1,500,000 by 1,500,000"):
        run("mapsheets", **inputs, CELL_SIZE=0.001)
    with pytest.raises(QgsProcessingException, match="DEMS"):
        run("mapsheets", **inputs | {"DEMS": [*inputs["DEMS"], "missing.tif"]})
    assert not inputs["OUTPUT_FOLDER"].exists()


def test_a_rerun_clears_up_after_a_kill(run, inputs, tmp_path):
    folder, inputs = inputs["OUTPUT_FOLDER"], inputs | {"DEMS": inputs["DEMS"][0], "CELL_SIZE": 4}
    command = ["qgis_process", "run", "rockhead:mapsheets", "--", *(f"{k}={v}" for k, v in inputs.items())]
    with subprocess.Popen(command, env=support.plugin_environment(tmp_path / "profile")) as process:
        while process.poll() is None and not (folder / ".c.part").exists():
            time.sleep(0.002)
        process.kill()
    made, kept, _ = counts(run("mapsheets", **inputs))
    assert made >= 1 and kept >= 2
    assert len(list(folder.iterdir())) == 4 * 3 + 3 + 1


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_the_documented_commands_give_one_map(inputs, tmp_path):
    shutil.copy(inputs["MODEL"], tmp_path)
    subprocess.run(["ogr2ogr", tmp_path / "index.gpkg", inputs["SHEETS"]], check=True)
    script = "".join(
        re.findall(r"```sh\n(.*?)```", (support.ROOT / "docs/batches.md").read_text("utf-8"), re.S)
    )
    environment = support.plugin_environment(tmp_path / "profile")
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True)
    for folder in ("sheets", "shared_sheets"):
        np.testing.assert_allclose(
            read(tmp_path / folder / "mosaic_level.vrt"), read(tmp_path / "level.tif"), atol=1e-3
        )
    assert (tmp_path / "shared_sheets/sheets.csv").read_text("utf-8").count("kept") == 4
