"""Tables of boreholes on the analytic hillside, and reading results back."""

import csv

import hillside
import numpy as np
from qgis.core import QgsProcessingFeedback, QgsVectorLayer
from qgis.PyQt.QtCore import QUrl, QVariant

FIELDS = {"DEPTH_FIELD": "depth", "REACHED_FIELD": "reached", "GROUND_FIELD": "collar", "ID_FIELD": "id"}


def clean_rows(count=40, seed=0):
    """Every fifth hole stopped at half the depth to rock."""
    rows = []
    for number, (x, y) in enumerate(hillside.scattered(count, seed, 300).round(2).tolist()):
        reached = number % 5 != 4
        depth = (float(hillside.depth(x, y)) + 1) * (1 if reached else 0.5)
        collar = round(float(hillside.ground(x, y)), 2)
        rows.append(
            {
                "id": f"BH{number}",
                "x": x,
                "y": y,
                "collar": collar,
                "depth": round(depth, 2),
                "reached": int(reached),
            }
        )
    return rows


def write_csv(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def csv_layer(path, crs="EPSG:26916", x="x", y="y", delimiter=","):
    url = QUrl.fromLocalFile(str(path)).toString(QUrl.ComponentFormattingOption.FullyEncoded)
    return QgsVectorLayer(
        f"{url}?delimiter={delimiter}&xField={x}&yField={y}&crs={crs}", path.stem, "delimitedtext"
    )


def layer_of(folder, rows, **options):
    return csv_layer(write_csv(folder / f"table{len(list(folder.iterdir()))}.csv", rows), **options)


def read_rows(layer):
    """With None for NULL."""
    layer = layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    names = layer.fields().names()
    return [
        {
            name: None if isinstance(value, QVariant) else value
            for name, value in zip(names, row.attributes(), strict=True)
        }
        for row in layer.getFeatures()
    ]


def column(rows, name):
    return np.array([row[name] for row in rows], float)


class Log(QgsProcessingFeedback):
    text = ""

    def pushInfo(self, line):
        self.text += line + "\n"

    def pushWarning(self, line):
        self.text += line + "\n"
