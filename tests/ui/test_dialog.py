"""What a dialog has chosen when it opens, and the legends of results."""

import hillside
import pytest
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsProject,
    QgsRasterLayer,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtWidgets import QComboBox

from rockhead.ui import design_styles


@pytest.fixture
def project(qgis_app):
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def open_dialog(project):
    opened = []

    def open_one(name):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"rockhead:{name}")
        opened.append(algorithm.createCustomParametersWidget(None))
        return opened[-1]

    yield open_one
    for dialog in opened:
        if not sip.isdeleted(dialog):
            sip.delete(dialog)


def value(dialog, name):
    return dialog.mainWidget().wrappers[name].parameterValue()


def add(project, kind, name):
    return project.addMapLayer(QgsVectorLayer(kind, name, "memory"))


def test_layers_are_chosen_by_name_and_kind(project, open_dialog):
    add(project, "Point", "Tunnel boreholes")
    add(project, "LineString", "Roads")
    logs, line = add(project, "None?field=top:double", "site_logs"), add(project, "LineString", "Tunnel")
    assert value(open_dialog("pickrockhead"), "INTERVALS") == logs.id()
    assert value(open_dialog("pickrockhead"), "TOP_FIELD") == "top"
    assert value(open_dialog("section"), "ALIGNMENT") == line.id()


def test_a_spreadsheet_shows_its_coordinate_columns(project, open_dialog):
    add(project, "None?field=Easting:double&field=Northing:double", "holes")
    dialog = open_dialog("kriging")
    dialog.show()
    assert dialog.mainWidget().wrappers["INPUT"].wrappedWidget().findChild(QComboBox).currentText() == "holes"
    assert (value(dialog, "X_FIELD"), value(dialog, "Y_FIELD")) == ("Easting", "Northing")
    assert dialog.mainWidget().wrappers["CRS"].wrappedWidget().isVisible()
    dialog.close()
    sip.delete(dialog)
    later = open_dialog("section")
    later.show()
    assert not later.mainWidget().wrappers["DEM_UNITS"].wrappedWidget().isVisible()


def test_the_last_model_is_offered_with_its_dem_in_that_project_only(project, open_dialog, tmp_path):
    ground = project.addMapLayer(QgsRasterLayer(str(hillside.write_dem(tmp_path / "lidar.tif")), "lidar"))
    model = tmp_path / "site.rockhead"
    model.touch()
    fit = open_dialog("kriging")
    fit.setParameters({"DEM": ground.id()})
    fit.algorithmFinished.emit(True, {"OUTPUT_MODEL": str(model)})
    section = open_dialog("section")
    assert (value(section, "MODEL"), value(section, "DEM")) == (str(model), ground.id())
    assert len(value(open_dialog("mapsheets"), "DEMS")) == 1
    project.clear()
    assert not value(open_dialog("section"), "MODEL")


@pytest.mark.parametrize(
    ("chance", "label"), [(0.0, "0 to 0.05"), (0.35, "0.35 to 0.65"), (1.0, "0.95 to 1"), (None, "reason")]
)
def test_a_pile_is_in_one_class_of_the_legend(qgis_app, chance, label):
    layer = QgsVectorLayer("Point?field=probability:double", "piles", "memory")
    design_styles.points(layer)
    pile, context, renderer = QgsFeature(layer.fields()), QgsRenderContext(), layer.renderer()
    pile["probability"] = chance
    context.expressionContext().setFeature(pile)
    renderer.startRender(context, layer.fields())
    keys = renderer.legendKeysForFeature(pile, context)
    renderer.stopRender(context)
    (found,) = [rule.label() for rule in renderer.rootRule().children() if rule.ruleKey() in keys]
    assert label in found
