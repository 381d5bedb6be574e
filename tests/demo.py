"""Maps the example site through `qgis_process`, leaving a project and a picture. Usage: demo.py FOLDER"""

import json
import sys
import tempfile
from pathlib import Path

import demo_sheet
from qgis.core import (
    QgsBilinearRasterResampler,
    QgsHillshadeRenderer,
    QgsLineSymbol,
    QgsProject,
    QgsRasterContourRenderer,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QPainter

import support
from rockhead.ui import borehole_styles, example_styles, raster_styles


def run(environment, name, **parameters):
    print(f"qgis_process run rockhead:{name}", flush=True)
    done = support.qgis_process(environment, name, **parameters)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["results"]


def map_site(folder, environment):
    site = {"DEM": "dem.tif", "BOREHOLES": "boreholes.gpkg", "OUTCROPS": "outcrops.gpkg"}
    maps = {"LEVEL": "level.tif", "DEPTH": "depth.tif", "SD": "sd.tif", "BOREHOLES": "checked.gpkg"}
    maps |= {"MODEL": "site.rockhead", "REPORT": "report.html"}

    def outputs(files):
        return {f"OUTPUT_{name}": folder / file for name, file in files.items()}

    made = run(environment, "examplesite", **outputs(site))
    inputs = {
        "INPUT": made["OUTPUT_BOREHOLES"],
        "DEM": made["OUTPUT_DEM"],
        "OUTCROPS": made["OUTPUT_OUTCROPS"],
    }
    fields = {"DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock"}
    fields |= {"GROUND_FIELD": "ground_level", "ID_FIELD": "hole_id"}
    return run(environment, "nxgboost", **inputs, **fields, **outputs(maps))


def shade(layer):
    """At this angle level ground is mid-grey, so the colours beneath stay true to their legend."""
    renderer = QgsHillshadeRenderer(layer.dataProvider(), 1, 315, 60)
    renderer.setZFactor(1.5)
    layer.setRenderer(renderer)
    layer.resampleFilter().setZoomedInResampler(QgsBilinearRasterResampler())
    layer.setBlendMode(QPainter.CompositionMode.CompositionMode_HardLight)


def contour(layer):
    renderer = QgsRasterContourRenderer(layer.dataProvider())
    renderer.setContourInterval(10)
    renderer.setDownscale(2)
    renderer.setContourSymbol(QgsLineSymbol.createSimple({"color": "255,255,255,150", "width": "0.18"}))
    layer.setRenderer(renderer)


def load_layers(folder, scores):
    """By file or role, from the top of the project down."""

    def checked(layer):
        borehole_styles.checked(layer, scores["MAE"], "m")

    layers = {}
    for key, file, name, style in (
        ("checked", "checked.gpkg", "Checked boreholes", checked),
        ("boreholes", "boreholes.gpkg", "Boreholes", borehole_styles.picks),
        ("outcrops", "outcrops.gpkg", "Outcrops", example_styles.outcrops),
        ("contours", "level.tif", "Rockhead contours, every 10 m", contour),
        ("rock relief", "level.tif", "Rockhead relief", shade),
        ("level", "level.tif", "Rockhead level (m)", raster_styles.level),
        ("depth", "depth.tif", "Depth to rock (m)", raster_styles.depth),
        ("sd", "sd.tif", "Uncertainty, as standard deviation (m)", raster_styles.sd),
        ("ground relief", "dem.tif", "Ground relief", shade),
        ("ground", "dem.tif", "Ground level (m)", demo_sheet.ground),
    ):
        kind = QgsRasterLayer if file.endswith(".tif") else QgsVectorLayer
        layers[key] = kind(str(folder / file), name)
        style(layers[key])
    return layers


def write_project(folder, scores):
    project, layers = QgsProject.instance(), load_layers(folder, scores)
    for key, layer in layers.items():
        node = project.layerTreeRoot().addLayer(project.addMapLayer(layer, False))
        node.setItemVisibilityChecked(key in ("checked", "outcrops", "contours", "rock relief", "level"))
        node.setExpanded(key in ("checked", "level", "depth", "sd"))
    ground = layers["ground"]
    project.setCrs(ground.crs())
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(ground.extent(), ground.crs()))
    sheet = demo_sheet.draw(project, layers, scores)
    demo_sheet.export(sheet, folder / "rockhead.png")
    if not project.write(str(folder / "rockhead.qgz")):
        sys.exit(project.error())
    project.clear()


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as profile:
        scores = map_site(folder, support.plugin_environment(profile))
        application = support.start_qgis(Path(profile) / "drawing")
        write_project(folder, scores)
        application.exitQgis()
    print(f"Open {folder / 'rockhead.qgz'} in QGIS, or look at rockhead.png and report.html beside it.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
