"""The direction of each hole, and points moved along it."""

import math
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsGeometry, QgsProcessingParameterField

from .algorithm import RockheadAlgorithm, tr
from .run import Run

if TYPE_CHECKING:
    import numpy as np

    from ...geodata.hole_paths import HolePath
    from .tables import Table

MOVED_FIELDS = ("moved_e", "moved_n")  # metres east and north from the collar to a pick


def add_path_parameters(algorithm: RockheadAlgorithm) -> None:
    algorithm.add(
        QgsProcessingParameterField("INCLINATION_FIELD", tr("Inclination"), None, "INPUT", optional=True),
        tr(
            "Degrees down from horizontal, as in AGS: 90 is vertical, and so are 0 and an empty cell. "
            "Unset, it is the column 'inclination', if there is one."
        ),
        advanced=True,
    )
    algorithm.add(
        QgsProcessingParameterField("BEARING_FIELD", tr("Bearing"), None, "INPUT", optional=True),
        tr("Degrees clockwise from grid north. Unset, it is the column 'bearing', if there is one."),
        advanced=True,
    )


def read_paths(run: Run, holes: "Table") -> "list[HolePath]":
    """A path for each row. Unless a field is chosen, a hole that bends follows its imported `survey`."""
    from ...geodata.hole_paths import HolePath, Leg

    chosen = run.text("INCLINATION_FIELD"), run.text("BEARING_FIELD")
    inclinations = _numbers(holes, chosen[0], "inclination").tolist()
    if all(map(math.isnan, inclinations)):
        return [HolePath()] * len(holes)
    bearings = _numbers(holes, chosen[1], "bearing").tolist()
    paths = [
        HolePath(() if math.isnan(inclination) else (Leg(0.0, inclination, bearing),))
        for inclination, bearing in zip(inclinations, bearings, strict=True)
    ]
    if not any(chosen) and holes.fields.lookupField("survey") >= 0:
        surveys = holes.column("survey")
        for row, survey in enumerate(surveys.values):
            if isinstance(survey, str) and survey.count(":") >= 2:
                try:
                    paths[row] = HolePath.parse(survey)
                except ValueError:
                    raise surveys.refuse(
                        row, "is not depth:inclination:bearing; ...: mend or clear it"
                    ) from None
    return paths


def moves_so_far(holes: "Table") -> "np.ndarray":
    """(n, 2) metres east and north from each collar to its point: 0 unless the rows are picks."""
    import numpy as np

    return np.nan_to_num(np.column_stack([_numbers(holes, "", field) for field in MOVED_FIELDS]))


def moved_shapes(holes: "Table", moves: "np.ndarray") -> list[QgsGeometry]:
    """The geometries, so many metres east and north of their collars. No CRS means one in metres."""
    import numpy as np

    from ...geodata.crs import ground_lengths

    shapes, shifts = list(holes.shapes), moves - moves_so_far(holes)
    if holes.wkb_type == Qgis.WkbType.NoGeometry or not shifts.any():
        return shapes
    rows = [row for row in np.flatnonzero(shifts.any(axis=1)) if not shapes[row].isEmpty()]
    if rows and holes.layer_crs.isValid():
        shifts[rows] /= ground_lengths(holes.points()[rows], holes.crs)
    for row in rows:
        shapes[row] = QgsGeometry(shapes[row])
        shapes[row].translate(*shifts[row].tolist())
    return shapes


def _numbers(holes: "Table", chosen: str, usual: str) -> "np.ndarray":
    import numpy as np

    from ...geodata.cells import Column, numbers

    # A shapefile cuts names to ten letters.
    field = chosen or next((name for name in (usual, usual[:10]) if holes.fields.lookupField(name) >= 0), "")
    if not field:
        return np.full(len(holes), np.nan)
    column = holes.column(field)
    values = [value.rstrip(" °") if isinstance(value, str) else value for value in column.values]
    return numbers(Column(column.name, values, column.ids))
