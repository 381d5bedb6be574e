"""Saves a small model of each kind that the current format version lacks, with what it predicts.

A released model is never saved again: the test exists to show that it still opens.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely

sys.path.insert(0, str(Path(__file__).parents[1]))

import hillside
import hole_tables
import layered_site

import support
from rockhead.algorithms.products.model_file import VERSION

FOLDER = Path(__file__).parent


def rasters(folder):
    wetness = hillside.write_dem(folder / "wetness.tif", 50, surface=lambda x, y: np.sin(x / 300) + y / 9000)
    return {"DEM": hillside.write_dem(folder / "dem.tif"), "COVARIATES": [str(wetness)]}


def predictions(model, folder):
    """Every length that `predictpoints` gives, at holes, between them, on an outcrop and among the strata."""
    holes = [(row["x"], row["y"]) for row in hole_tables.clean_rows()[3:5]]
    xy = np.vstack(
        [holes, hillside.scattered(6, 1), np.add(hillside.BOUNDS[:2], 1500), layered_site.spread(3, 1)]
    )
    points = hole_tables.layer_of(folder, [{"x": x, "y": y} for x, y in xy])
    output = support.run_algorithm(
        "predictpoints", MODEL=model, INPUT=points, OUTPUT="memory:", **rasters(folder)
    )
    rows = hole_tables.read_rows(output["OUTPUT"])
    names = [name for name in rows[0] if name.startswith(("rock_", "depth_", "top_"))]
    return {name: hole_tables.column(rows, name).round(4).tolist() for name in names}


def jobs(folder):
    holes = {"INPUT": hole_tables.layer_of(folder, hole_tables.clean_rows()), **hole_tables.FIELDS}
    outcrop = shapely.Point(np.add(hillside.BOUNDS[:2], 1500)).buffer(60, 2)
    xy = layered_site.spread(8)
    logs = layered_site.write_tables(folder, xy, layered_site.logs(layered_site.contacts(xy)))
    return {
        "kriging": ("kriging", holes),
        "nxgboost": ("nxgboost", holes),
        "plain boosting": ("nxgboost", holes | {"BACKBONE": False, "TARGET": 1, "LEARNING_RATE": 0.3}),
        "rvm": ("rvm", holes),
        "strata": ("strata", logs | {"COVARIATES": None}),
        "exposed": (
            "kriging",
            holes | {"OUTCROPS": hillside.write_polygons(folder / "a.json", [("a", outcrop)])},
        ),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        support.start_qgis(scratch / "profile")
        for kind, (algorithm, parameters) in jobs(scratch).items():
            path = FOLDER / f"version_{VERSION}" / f"{kind.replace(' ', '_')}.rockhead"
            if not path.exists():
                support.run_algorithm(algorithm, **rasters(scratch) | parameters, OUTPUT_MODEL=path)
                path.with_suffix(".json").write_text(json.dumps(predictions(path, scratch)) + "\n")
