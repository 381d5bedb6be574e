"""Vector layers as plain columns and geometries, and back. Import it inside `execute`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsPointXY,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from ...errors import RockheadError
from ...geodata.cells import Column, inert, numbers, texts, without_words
from ...geodata.crs import transform
from .destinations import output_place
from .raster_inputs import wkt
from .run import Run
from .text_layers import PlainText, plain_text

MAX_ROWS = 2_000_000
_CHECK_EVERY = 5000  # rows

# New columns by name. An array's dtype gives the field's type; NaN and None are written as NULL.
Columns = Mapping[str, np.ndarray | Sequence[Any]]


@dataclass(frozen=True)
class Table:
    """The rows of a layer, in its order. `ids` name them in messages."""

    name: str
    fields: QgsFields
    wkb_type: Qgis.WkbType
    layer_crs: QgsCoordinateReferenceSystem
    rows: list[list[Any]]
    shapes: list[QgsGeometry]
    ids: list[str] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def crs(self) -> str:
        """WKT. A table without geometry or without a CRS is refused."""
        if self.wkb_type == Qgis.WkbType.NoGeometry:
            raise RockheadError(
                f"'{self.name}' is a table without positions: make points of it with 'Create points layer "
                "from table' or Layer > Add Layer > Add Delimited Text Layer."
            )
        if not self.layer_crs.isValid():
            raise RockheadError(f"'{self.name}' has no CRS: set one under Layer Properties > Source.")
        return wkt(self.layer_crs)

    def column(self, field: str) -> Column:
        index = self.fields.lookupField(field)
        if index < 0:
            raise RockheadError(
                f"'{self.name}' has no column '{field}': choose one of {', '.join(self.fields.names())}; "
                "or if those are not its headings, delete the lines above them."
            )
        values = [None if isinstance(row[index], QVariant) else row[index] for row in self.rows]
        return Column(field, values, self.ids)

    def named_by(self, field: str) -> "Table":
        """The table with this column as its `ids`; unchanged if `field` is empty."""
        return replace(self, ids=texts(self.column(field))) if field else self

    def placed_by(self, x_column: Column, y_column: Column, crs: QgsCoordinateReferenceSystem) -> "Table":
        """The table as points, at the coordinates in two of its columns."""
        x, y = numbers(x_column), numbers(y_column)
        shapes = [
            QgsGeometry.fromPointXY(QgsPointXY(*point)) if known else QgsGeometry()
            for *point, known in zip(x.tolist(), y.tolist(), np.isfinite(x + y), strict=True)
        ]
        return replace(self, wkb_type=Qgis.WkbType.Point, layer_crs=crs, shapes=shapes)

    def points(self, crs: str | None = None) -> np.ndarray:
        """(n, 2), in `crs` or else the layer's own; NaN for a row with none. Of a multipoint, the first."""
        own_crs = self.crs
        if QgsWkbTypes.geometryType(self.wkb_type) in (Qgis.GeometryType.Line, Qgis.GeometryType.Polygon):
            raise RockheadError(f"'{self.name}' is not a point layer: choose one, or run 'Centroids' on it.")
        vertices = (shape.vertexAt(0) for shape in self.shapes)
        xy = np.array([(vertex.x(), vertex.y()) for vertex in vertices], float).reshape(-1, 2)
        known = np.isfinite(xy).all(axis=1)
        if crs is not None and known.any():
            xy[known] = transform(xy[known], own_crs, crs)
        xy[~np.isfinite(xy).all(axis=1)] = np.nan
        return xy

    def has_several_points(self) -> np.ndarray:
        if not QgsWkbTypes.isMultiType(self.wkb_type):
            return np.zeros(len(self), bool)
        return np.array([not shape.isNull() and shape.constGet().nCoordinates() > 1 for shape in self.shapes])

    def geometries(self, crs: str | None = None) -> np.ndarray:
        """Shapely geometries in `crs` or else the layer's own; None for a row with none.

        Curves become short segments. Z is kept as it stands, and M is dropped.
        """
        own_crs = self.crs
        shapes = shapely.from_wkb(np.array([_plain_wkb(shape) for shape in self.shapes], object), "ignore")
        coordinates = shapely.get_coordinates(shapes, include_z=True)
        if crs is None or not len(coordinates):
            return shapes
        coordinates[:, :2] = transform(coordinates[:, :2], own_crs, crs)
        if not np.isfinite(coordinates[:, :2]).all():
            raise RockheadError(
                f"'{self.name}' cannot be brought into the site's CRS: check the layer's CRS."
            )
        return shapely.set_coordinates(shapes, coordinates)


def read_table(run: Run, name: str) -> Table:
    """The feature source parameter `name`. Rows with invalid or missing geometry are kept."""
    source = run.source(name)
    unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    table, keys = _read(run, source, source.getFeatures(QgsFeatureRequest(), unchecked))
    if (text := plain_text(run, name)) and text.layer.featureCount() > len(table):
        return _with_dropped_lines(run, text, table, keys)
    return table


def _read(run: Run, source: Any, features: Any) -> tuple[Table, list[int]]:
    """The table, and the provider's number for each of its rows."""
    progress = run.progress
    too_many = RockheadError(f"'{source.sourceName()}' has over {MAX_ROWS:,} rows: select a part of it.")
    if source.featureCount() > MAX_ROWS:
        raise too_many
    rows, shapes, keys = [], [], []
    for number, feature in enumerate(features):
        if number % _CHECK_EVERY == 0:
            progress.check()
        if number == MAX_ROWS:  # some providers do not know their count
            raise too_many
        rows.append(feature.attributes())
        shapes.append(feature.geometry())
        keys.append(feature.id())
    return Table(
        source.sourceName(), source.fields(), source.wkbType(), source.sourceCrs(), rows, shapes
    ), keys


def _with_dropped_lines(run: Run, text: PlainText, table: Table, lines: list[int]) -> Table:
    whole, all_lines = _read(run, text.layer, text.layer.getFeatures())
    with suppress(RockheadError):  # what we cannot read either stays without a position
        x, y = (without_words(whole.column(field)) for field in (text.x_field, text.y_field))
        whole = whole.placed_by(x, y, text.crs)
    known = dict(zip(lines, table.shapes, strict=True))
    shapes = [known.get(line, shape) for line, shape in zip(all_lines, whole.shapes, strict=True)]
    # Columns that were joined or calculated in QGIS are not in the file.
    added = [index for index, name in enumerate(table.fields.names()) if whole.fields.lookupField(name) < 0]
    fields, read = QgsFields(whole.fields), dict(zip(lines, table.rows, strict=True))
    for index in added:
        fields.append(table.fields.at(index))
    rows = [
        row + [read[line][index] if line in read else None for index in added]
        for line, row in zip(all_lines, whole.rows, strict=True)
    ]
    wkb_type = table.wkb_type if len(table) else whole.wkb_type
    return replace(whole, fields=fields, wkb_type=wkb_type, layer_crs=text.crs, rows=rows, shapes=shapes)


def write_table(
    run: Run, name: str, table: Table, columns: Columns, shapes: Sequence[QgsGeometry] | None = None
) -> str | None:
    """Write the table's rows with new columns to the sink `name`. Its id, or None if not asked for.

    The new columns get exactly their names: one of the table's that is in the way gains "in_".
    `shapes` replace the rows' geometries.
    """
    if not run.given(name):
        return None
    place = output_place(run, name)
    suffix = place.file.suffix.lower() if place else ""
    fields = _fields_beside(table.fields, list(columns), suffix)
    cells = []
    for column_name, column in columns.items():
        kind, values = _typed(column)
        fields.append(QgsField(column_name, kind))
        cells.append(values)
    features: list[QgsFeature] = []
    progress = run.progress
    for row, shape, *added in zip(
        table.rows, table.shapes if shapes is None else shapes, *cells, strict=True
    ):
        if len(features) % _CHECK_EVERY == 0:
            progress.check()
        feature = QgsFeature()
        feature.setAttributes(list(map(inert, row + added)) if suffix == ".csv" else row + added)
        feature.setGeometry(shape)
        features.append(feature)
    # Only now is the file opened, so that a cancel never leaves part of a layer.
    if place:
        place.file.parent.mkdir(parents=True, exist_ok=True)
    sink, destination = run.algorithm.parameterAsSink(
        run.parameters,
        name,
        run.context,
        fields,
        table.wkb_type,
        table.layer_crs,
        QgsFeatureSink.SinkFlag.RegeneratePrimaryKey,
    )
    if sink is None:
        raise RockheadError(run.algorithm.invalidSinkError(run.parameters, name))
    if not sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert) or not sink.flushBuffer():
        raise RockheadError(f"Cannot write {destination} ({sink.lastError()}): try a GeoPackage elsewhere.")
    return destination


def write_new_table(
    run: Run,
    name: str,
    columns: Columns,
    geometries: np.ndarray | Sequence[Any] | None = None,
    crs: str = "",
    wkb_type: Qgis.WkbType = Qgis.WkbType.Point,
) -> str | None:
    """Write new rows to the sink `name`. Its id, or None if it was not asked for.

    `geometries` are shapely's, or an (n, 2) array of points, in `crs` (WKT, or "" if unknown). None and
    NaN give a row without one. Without `geometries`, it is a plain table.
    """
    if not run.given(name):
        return None
    if geometries is None:
        wkb_type, geometries = Qgis.WkbType.NoGeometry, [None] * len(next(iter(columns.values())))
    elif isinstance(geometries, np.ndarray) and geometries.ndim == 2:
        geometries = np.where(np.isfinite(geometries).all(axis=1), shapely.points(geometries), None)
    shapes = [_from_wkb(wkb) for wkb in shapely.to_wkb(np.array(geometries, object), flavor="iso")]
    layer_crs = QgsCoordinateReferenceSystem.fromWkt(crs)
    table = Table(name, QgsFields(), wkb_type, layer_crs, [[]] * len(shapes), shapes)
    return write_table(run, name, table, columns)


def _plain_wkb(shape: QgsGeometry) -> bytes | None:
    if shape.isEmpty():
        return None
    plain = shape.constGet().segmentize()
    plain.dropMValue()
    return bytes(plain.asWkb())


def _from_wkb(wkb: bytes | None) -> QgsGeometry:
    shape = QgsGeometry()
    if wkb is not None:
        shape.fromWkb(wkb)
    return shape


def _fields_beside(fields: QgsFields, new_names: list[str], suffix: str) -> QgsFields:
    """Most formats ignore the case of names, and a shapefile keeps only ten letters."""
    letters = 10 if suffix == ".shp" else None
    if suffix == ".gpkg":  # it has columns of its own, and takes over only a key of integers
        key = fields.lookupField("fid")
        is_key = key >= 0 and fields.at(key).type() in (QMetaType.Type.Int, QMetaType.Type.LongLong)
        new_names = [*new_names, "geom"] if is_key else [*new_names, "geom", "fid"]
    new = {name.lower()[:letters] for name in new_names}
    taken = new | {name.lower()[:letters] for name in fields.names()}
    kept = QgsFields()
    for field in map(QgsField, fields):
        if field.name().lower()[:letters] in new:
            names = (f"in{number or ''}_{field.name()}" for number in count())
            field.setName(next(name for name in names if name.lower()[:letters] not in taken))
            taken.add(field.name().lower()[:letters])
        kept.append(field)
    return kept


def _typed(column: np.ndarray | Sequence[Any]) -> tuple[QMetaType.Type, list[Any]]:
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    if not isinstance(column, np.ndarray) or column.dtype.kind == "O":
        known = [value for value in values if value is not None]
        column = np.array([""] if not known or any(isinstance(value, str) for value in known) else known)
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if column.dtype.kind == "f":
        return QMetaType.Type.Double, [value if value == value else None for value in values]
    if column.dtype.kind in "biu":  # not every format has booleans
        return QMetaType.Type.Int, [None if value is None else int(value) for value in values]
    return QMetaType.Type.QString, values
