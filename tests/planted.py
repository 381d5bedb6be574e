"""A model whose answers are known, and small layers, for the tests of sections and suggestions."""

from dataclasses import dataclass

import numpy as np
from hillside import UTM, save_kriging, write_dem
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingFeedback, QgsVectorLayer
from scipy.spatial.distance import cdist

from rockhead.algorithms.geodata.boreholes import NoSurroundings
from rockhead.algorithms.models.distribution import Distribution
from rockhead.algorithms.models.interface import Model
from rockhead.algorithms.products.ground import Ground
from rockhead.algorithms.products.model_on_site import ModelOnSite
from rockhead.algorithms.products.site_model import SiteModel


@dataclass(frozen=True)
class Ramp(Model):
    """Rock is 20 m down at x = 0 and 2 m deeper every 100 m, with an SD of 2 m."""

    names: tuple[str, ...] = ()

    def predict(self, at):
        return Distribution.normal(20 + at.xy[:, 0] / 50, 2)

    def correlation(self, first, second):
        return 0.95 * np.exp(-cdist(first.xy, second.xy) / 300)

    def strata(self):
        return self.names

    def stratum_tops(self, at):
        return np.outer(np.linspace(0, 1, len(self.names)), self.predict(at).mean())


def on_collars(holes, model=None):
    site = SiteModel(model or Ramp(), UTM, holes, None, (), 1.0, {"method": "ramp"})
    return Ground(ModelOnSite(site, None, (), NoSurroundings(), 1.0))


def kriged_site(folder):
    """The parameters that apply a real model of the hillside."""
    dem = write_dem(folder / "dem.tif")
    return {"DEM": dem, "MODEL": save_kriging(folder / "a.rockhead", dem), "OUTPUT": "memory:"}


def layer(kind, *shapes, code=26916):
    """Of WKT, shapely geometries or None. Each row's `name` is a letter."""
    made = QgsVectorLayer(f"{kind}?crs=EPSG:{code}&field=name:string", "shapes", "memory")
    for number, shape in enumerate(shapes):
        feature = QgsFeature(made.fields())
        feature["name"] = chr(ord("A") + number)
        feature.setGeometry(QgsGeometry.fromWkt(str(shape)) if shape else QgsGeometry())
        assert made.dataProvider().addFeature(feature)
    return made


def columns(points):
    """A point layer's columns with its x and y; NaN for an empty number."""
    rows = list(points.getFeatures())
    table = {"xy": np.array([tuple(row.geometry().asPoint()) for row in rows])}
    for field in points.fields():
        values = [row[field.name()] for row in rows]
        numbers = [value if isinstance(value, int | float) else np.nan for value in values]
        table[field.name()] = np.array(numbers if field.isNumeric() else values)
    return table


class Warnings(QgsProcessingFeedback):
    text = ""

    def pushWarning(self, message):
        self.text += message
