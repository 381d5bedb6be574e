"""Proves the installation on a QGIS with nothing added. `make test-install` runs it in two.

It unpacks the ZIP into a new profile, lets the plugin download its libraries, and maps the example site.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from importlib import metadata
from pathlib import Path

import numpy as np
import package
from osgeo import gdal

import support

gdal.UseExceptions()


def new_profile(folder):
    with zipfile.ZipFile(package.build(folder)) as archive:
        archive.extractall(folder / "profiles" / "default" / "python" / "plugins")
    environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(folder), "PYTHONNOUSERSITE": "1"}
    enable = ["qgis_process", "plugins", "enable", "rockhead"]
    subprocess.run(enable, env=environment, capture_output=True, check=True)
    return environment


def succeed(environment, name, **parameters):
    start = time.perf_counter()
    done = support.qgis_process(environment, name, **parameters)
    assert done.returncode == 0, done.stderr
    print(f"  {name}: {time.perf_counter() - start:.0f} s", flush=True)
    return json.loads(done.stdout)["results"]


def own_packages():
    return {distribution.name: distribution.version for distribution in metadata.distributions()}


def check_before_installing(environment, folder):
    listing = subprocess.run(["qgis_process", "list"], env=environment, capture_output=True, text=True)
    assert all(f"rockhead:{name}" in listing.stdout for name in ("nxgboost", "rvm", "kriging"))
    refused = support.qgis_process(environment, "examplesite", OUTPUT_DEM=folder / "dem.tif")
    said = refused.stdout + refused.stderr
    assert refused.returncode and "rasterio" in said and "installdependencies" in said, said
    assert "Traceback" not in said


def check_installing(environment):
    before = own_packages()
    results = succeed(environment, "installdependencies")
    print(f"  {results['INSTALLED']}")
    added = {path.name.partition("-")[0] for path in Path(results["FOLDER"]).glob("*/*.dist-info")}
    assert "ngboost" in added
    assert not added & {name.lower().replace("-", "_") for name in before}
    assert own_packages() == before
    assert succeed(environment, "installdependencies")["INSTALLED"] == ""


def error_from_truth(level, truth):
    """The mean absolute difference in metres, on the true surface's grid."""
    true = gdal.Open(str(truth))
    mapped = gdal.Translate("", true, format="MEM")
    mapped.GetRasterBand(1).Fill(np.nan)
    gdal.Warp(mapped, str(level), resampleAlg="bilinear")
    difference = mapped.ReadAsArray() - true.ReadAsArray()
    assert np.isfinite(difference).mean() > 0.95
    return np.nanmean(np.abs(difference))


def check_mapping(environment, folder):
    dem, degrees, truth = (folder / f"{name}.tif" for name in ("dem", "degrees", "truth"))
    holes = folder / "holes.gpkg"
    succeed(environment, "examplesite", OUTPUT_DEM=dem, OUTPUT_TRUTH=truth, OUTPUT_BOREHOLES=holes)
    gdal.Warp(str(degrees), str(dem), dstSRS="EPSG:4326", resampleAlg="bilinear")
    inputs = {"INPUT": holes, "DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock"}
    for ground in (dem, degrees):
        for method in ("kriging", "nxgboost", "rvm"):
            stem = folder / f"{method}-{ground.stem}"
            outputs = {"LEVEL": "tif", "MODEL": "rockhead", "REPORT": "html", "BOREHOLES": "gpkg"}
            outputs = {f"OUTPUT_{name}": f"{stem}.{suffix}" for name, suffix in outputs.items()}
            succeed(environment, method, DEM=ground, **inputs, **outputs)
            error = error_from_truth(f"{stem}.tif", truth)
            print(f"    on {ground.name}, {error:.2f} m from the true surface")
            assert error < 3.5


def main():
    print(f"{sys.prefix}: Python {sys.version.split()[0]}, numpy {np.__version__}", flush=True)
    with tempfile.TemporaryDirectory(prefix="rockhead é ") as name:
        folder = Path(name)
        environment = new_profile(folder)
        check_before_installing(environment, folder)
        check_installing(environment)
        check_mapping(environment, folder)


if __name__ == "__main__":
    main()
