import hillside
import numpy as np
import rasterio
from hole_tables import column, read_rows
from qgis.core import QgsVectorLayer

from rockhead.algorithms.products.example import example_site


def test_the_example_is_true_to_itself_and_can_be_mapped(run, tmp_path):
    outputs = {
        f"OUTPUT_{name}": tmp_path / f"{name}.gpkg"
        for name in ("BOREHOLES", "INTERVALS", "ALIGNMENT", "PILES", "OUTCROPS")
    }
    site = run("examplesite", OUTPUT_DEM=tmp_path / "dem.tif", OUTPUT_TRUTH=tmp_path / "truth.tif", **outputs)
    holes, layer = read_rows(site["OUTPUT_BOREHOLES"]), QgsVectorLayer(site["OUTPUT_BOREHOLES"])
    with rasterio.open(site["OUTPUT_TRUTH"]) as truth:
        true = np.ravel(list(truth.sample([tuple(row.geometry().asPoint()) for row in layer.getFeatures()])))
    above, reached = (
        column(holes, "ground_level") - column(holes, "depth") - true,
        column(holes, "reached_rock") == 1,
    )
    assert np.abs(above[reached]).max() < 1.5 and above[~reached].min() > -1 and 0.6 < reached.mean() < 0.9
    logged = {
        row["hole_id"]: row["top"] for row in read_rows(site["OUTPUT_INTERVALS"]) if row["stratum"] == "rock"
    }
    assert logged == {row["hole_id"]: row["depth"] for row in holes if row["reached_rock"]}
    tunnel = QgsVectorLayer(site["OUTPUT_ALIGNMENT"])
    assert 20 < next(tunnel.getFeatures()).geometry().vertexAt(0).z() < 40
    assert len(read_rows(site["OUTPUT_PILES"])) == 48 and read_rows(site["OUTPUT_OUTCROPS"])

    fields = {"DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock"}
    run("kriging", INPUT=layer, DEM=site["OUTPUT_DEM"], OUTPUT_LEVEL=tmp_path / "level.tif", **fields)
    assert np.abs(hillside.read(tmp_path / "level.tif") - hillside.read(site["OUTPUT_TRUTH"])).mean() < 3.5


def test_the_seed_decides_the_site():
    first, again, other = (example_site(seed, 20).boreholes[1]["depth"].tolist() for seed in (3, 3, 4))
    assert first == again != other
