"""Mapping speed and memory, beside PyKrige in the same run. Run it on an idle machine."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio

sys.path.insert(0, str(Path(__file__).parents[1]))
import pykrige_maps

import support

SIDE, WEST, NORTH = 10_000, 400_000, 4_640_000
CRS = "EPSG:26916"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    mebibytes: float = np.nan

    def __str__(self):
        memory = f", {self.mebibytes:.0f} MiB" if self.mebibytes > 0 else ""
        return f"{self.wall:.2f} s ({self.cpu:.1f} s of CPU{memory})"


def cost_of(call):
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


# A child's peak memory starts from its parent's, so a small process stands between.
WATCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"""


def cost_of_command(command, environment=None):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", WATCHER, *command], env=environment, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return Cost(time.perf_counter() - start, *map(float, done.stdout.split()))


def ground(x, y):
    return 120 + 25 * np.sin(x / 900) * np.cos(y / 1300) + 4 * np.sin((x + 2 * y) / 210)


class Bench:
    """A square site of 500 holes, half of them along a corridor."""

    def __init__(self, folder, methods, sites):
        self.folder, self.methods, self.sites = folder, methods, sites
        self.environment = support.plugin_environment(folder / "profile")
        support.start_qgis(folder / "application")
        self.maps = {f"OUTPUT_{kind}": folder / f"{kind}.tif" for kind in ("LEVEL", "DEPTH", "SD")}
        random = np.random.default_rng(0)
        x, y = random.uniform(0, SIDE, (2, 500))
        y[:250] = 0.4 * x[:250] + random.normal(3000, 100, 250)
        self.x, self.y = WEST + x, NORTH - y
        rock = 30 - 0.1 * ground(self.x, self.y) + 8 * np.sin(x / 700) * np.sin(y / 500)
        self.depth = np.maximum(rock + random.normal(0, 1.5, 500), 0)
        table = np.column_stack([self.x, self.y, self.depth])
        np.savetxt(folder / "holes.csv", table, "%.2f", ",", header="x,y,depth", comments="")

    def dem(self, cells):
        """A DEM of the site with this many cells a side."""
        path, cell = self.folder / f"dem_{cells}.tif", SIDE / cells
        if path.exists():
            return path
        profile = {"crs": CRS, "transform": rasterio.Affine(cell, 0, WEST, 0, -cell, NORTH), "nodata": -9999}
        profile |= {"dtype": "float32", "tiled": True, "compress": "deflate", "predictor": 3, "zlevel": 1}
        steps = (np.arange(cells) + 0.5) * cell
        with rasterio.open(path, "w", "GTiff", cells, cells, 1, **profile) as file:
            for row in range(0, cells, 256):
                strip = ground(WEST + steps, NORTH - steps[row : row + 256, None]).round(2)
                file.write(strip.astype(np.float32), 1, window=((row, row + len(strip)), (0, cells)))
        return path

    def process(self, name, **parameters):
        arguments = (f"{key}={value}" for key, value in parameters.items())
        return cost_of_command(
            ["qgis_process", "run", f"rockhead:{name}", "--", *arguments], self.environment
        )

    def model(self, method, dem):
        path = self.folder / f"{method}_{dem.stem}.rockhead"
        if not path.exists():
            holes = {"INPUT": layer(self.folder / "holes.csv", CRS), "DEPTH_FIELD": "depth"}
            cost = self.process(method, **holes, DEM=dem, OUTPUT_MODEL=path)
            print(f"  {method}, a fit of 500 holes on {dem.stem} in qgis_process: {cost}")
        return path

    def apply(self):
        """`applymodel`: level, depth and SD on 4 million cells, reading and writing included."""
        steps = np.arange(2.5, SIDE, 5)
        kriging = pykrige_maps.fitted(self.x, self.y, self.depth)
        peer = cost_of(lambda: pykrige_maps.predicted(kriging, WEST + steps, NORTH - steps[::4]))
        print(f"  PyKrige, a quarter of the cells, no files: {peer}; {1e6 / peer.wall:,.0f} cells/s")
        for method in self.methods:
            for label, cells in (("5 m DEM", 2000), ("50 m DEM", 200)):
                dem = self.dem(cells)
                job = {"MODEL": self.model(method, dem), "DEM": dem, **self.maps}
                support.run_algorithm("applymodel", **job, CELL_SIZE=500)  # imports, as the peer has done
                inside = cost_of(lambda job=job: support.run_algorithm("applymodel", **job, CELL_SIZE=5))
                whole = self.process("applymodel", **job, CELL_SIZE=5)
                for how, cost in (("in a running QGIS", inside), ("in qgis_process", whole)):
                    print(f"  {method}, {label}, {how}: {cost}; {4 * peer.wall / cost.wall:.1f} x PyKrige")

    def whole(self):
        """A whole default run in `qgis_process`: uk-forth-north at 4 m."""
        site = self.sites / "uk-forth-north"
        if not site.is_dir():
            print(f"  skipped: there is no {site}")
            return
        # A copy, since QGIS writes statistics beside a raster.
        holes, dem = site / "boreholes.csv", shutil.copy(site / "dem.tif", self.folder)
        peer = cost_of_command([sys.executable, pykrige_maps.__file__, holes, dem, "4", self.folder])
        print(f"  PyKrige: {peer}")
        job = {"INPUT": layer(holes, "EPSG:27700"), "DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock"}
        for method in self.methods:
            cost = self.process(method, **job, GROUND_FIELD="ground_level", DEM=dem, CELL_SIZE=4, **self.maps)
            print(f"  {method}: {cost}; {peer.wall / cost.wall:.1f} x PyKrige")

    def large(self):
        """`applymodel` in `qgis_process` on 10 and 100 million cells, with the first method."""
        for label, fine in (("a DEM as fine as the map", True), ("a 50 m DEM", False)):
            for cells in (3162, 10_000):
                dem = self.dem(cells if fine else 200)
                model = self.model(self.methods[0], self.dem(2000 if fine else 200))
                cost = self.process("applymodel", MODEL=model, DEM=dem, CELL_SIZE=SIDE / cells, **self.maps)
                print(f"  {label}, {cells**2:,} cells: {cost}; {1e6 * cost.wall / cells**2:.2f} µs a cell")

    def province(self):
        """A default fit in `qgis_process` of ca-alberta, and of a tenth of its holes."""
        holes, tenth = self.sites / "ca-alberta" / "boreholes.csv", self.folder / "tenth.csv"
        if not holes.exists():
            print(f"  skipped: there is no {holes}")
            return
        header, *rows = holes.read_text(encoding="utf-8").splitlines()
        tenth.write_text("\n".join([header, *rows[::10]]), encoding="utf-8")
        job = {
            "DEPTH_FIELD": "depth",
            "GROUND_FIELD": "ground_level",
            "OUTPUT_MODEL": self.folder / "a.rockhead",
        }
        for method in self.methods:
            small, full = (
                self.process(method, INPUT=layer(path, "EPSG:3400"), **job) for path in (tenth, holes)
            )
            print(f"  {method}: {full}; a tenth {small}; {full.wall / small.wall:.1f} times as long")


def layer(path, crs):
    return f"delimitedtext://{path.resolve().as_uri()}?type=csv&xField=x&yField=y&crs={crs}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", default="apply,whole,large,province")
    parser.add_argument("--methods", default="nxgboost,rvm,kriging")
    parser.add_argument("--sites", type=Path, default=support.SHARED / "sites")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.methods.split(","), options.sites)
        for part in options.parts.split(","):
            print(getattr(bench, part).__doc__)
            getattr(bench, part)()
