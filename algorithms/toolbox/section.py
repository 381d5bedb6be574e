"""A long section along a line, and what a tunnel there will meet."""

from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
)

from ...ui import design_styles
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.model_inputs import add_model_parameters, read_model
from .shared.raster_inputs import RASTER_LIBRARIES, read_unit, unit_parameter
from .shared.run import Run
from .shared.styling import present

if TYPE_CHECKING:
    from ..products.model_on_site import ModelOnSite
    from ..products.section_lines import Alignment

LENGTHS = ("ROCK_LENGTH", "MIXED_LENGTH", "SOIL_LENGTH")


def _length(name: str, description: str, default: float | None = None) -> QgsProcessingParameterNumber:
    kind = Qgis.ProcessingNumberParameterType.Double
    return QgsProcessingParameterNumber(name, description, kind, default, default is None, 0)


class Algorithm(RockheadAlgorithm):
    group_id = "use"
    libraries = (*RASTER_LIBRARIES, "shapely", "matplotlib")

    def displayName(self) -> str:
        return tr("Long section and tunnel face")

    def initAlgorithm(self, _config: Any = None) -> None:
        kind = Qgis.ProcessingSourceType
        add_model_parameters(self)
        self.add(
            QgsProcessingParameterFeatureSource(
                "ALIGNMENT", tr("Alignment (Z is the tunnel's axis)"), [kind.VectorLine]
            ),
            tr("Lines, each with its chainage from 0 at its start. Z is the level of the tunnel's axis."),
        )
        self.add(
            _length("STEP", tr("Distance between points"), 10),
            tr("The plan distance between points: metres, unless the unit of chainage is set to feet."),
        )
        self.add(
            _length("TUNNEL_DIAMETER", tr("Tunnel diameter")),
            tr("The excavated diameter, in the same unit as the line's Z. It gives the face probabilities."),
        )
        self._add_advanced()
        self.add(
            QgsProcessingParameterFeatureSink(
                "OUTPUT", tr("Section points"), kind.VectorPoint, optional=True
            ),
            tr("A point at each step and at the line's end, with ground, rockhead and the tunnel's face."),
        )
        formats = tr("PNG image (*.png);;PDF document (*.pdf);;SVG drawing (*.svg)")
        self.add(
            QgsProcessingParameterFileDestination("OUTPUT_PLOT", tr("Section plot"), formats, optional=True),
            tr("A drawing for a report. Several lines are stacked, or in a PDF have a page each."),
        )
        self.addOutput(QgsProcessingOutputNumber(LENGTHS[0], tr("Expected length of full rock face")))
        self.addOutput(QgsProcessingOutputNumber(LENGTHS[1], tr("Expected length of mixed face")))
        self.addOutput(QgsProcessingOutputNumber(LENGTHS[2], tr("Expected length of full soil face")))

    def _add_advanced(self) -> None:
        self.add(
            QgsProcessingParameterField("NAME_FIELD", tr("Line name"), None, "ALIGNMENT", optional=True),
            tr("Names each line in the points and the plot. Unset, lines are numbered in the layer's order."),
            advanced=True,
        )
        self.add(
            _length("MAX_OFFSET", tr("Greatest offset of a drawn hole")),
            tr("In the unit of chainage. Unset, it follows the line's length and how many holes are near."),
            advanced=True,
        )
        self.add(
            unit_parameter("CHAINAGE_UNITS", tr("Unit of chainage")),
            tr("For the step, chainages, offsets and lengths. Unset means metres, whatever the line's CRS."),
            advanced=True,
        )
        self.add(
            unit_parameter("ALIGNMENT_UNITS", tr("Unit of the line's Z and the diameter")),
            tr("Unset, it is the unit of the results: the DEM's, or without a DEM the model's."),
            advanced=True,
        )

    def execute(self, run: Run) -> dict[str, Any]:
        import numpy as np

        from ..products import section
        from ..products.ground import Ground
        from .shared.tables import write_new_table

        model, progress, plot = read_model(run), run.progress, run.output_file("OUTPUT_PLOT")
        ground = Ground(model)
        units = section.Units(model.unit, read_unit(run, "CHAINAGE_UNITS"))
        z_unit = read_unit(run, "ALIGNMENT_UNITS", model.unit)
        step, reach = run.number("STEP") * units.plan, (run.optional_number("MAX_OFFSET") or 0) * units.plan
        diameter = (run.optional_number("TUNNEL_DIAMETER") or 0) * z_unit or None
        lines = _read_lines(run, model, z_unit)
        section.check_request(lines, step, diameter, plot)

        details = section.profiles(lines, None, diameter, ground, progress.part(0, 0.3))
        section.summarise(details, ground, units, progress)
        stations = section.profiles(lines, step, diameter, ground, progress.part(0.3, 0.6))
        lengths = np.array([one.face_lengths() for one in details])
        if plot:
            from ..products.section_plot import write_plot

            write_plot(plot, details, ground, units, reach or None, progress.part(0.6, 0.95))
        columns = section.section_columns(stations, lengths, ground, units)
        xy = np.vstack([one.xy for one in stations])
        output = write_new_table(run, "OUTPUT", columns, xy, model.site.crs)
        if output:
            present(run, output, tr("Section points"), design_styles.section, 12)
        totals = (lengths.sum(axis=0) / units.plan).tolist() if diameter else [None] * len(LENGTHS)
        return {
            "OUTPUT": output,
            "OUTPUT_PLOT": plot and str(plot),
            **dict(zip(LENGTHS, totals, strict=True)),
        }


def _read_lines(run: Run, model: "ModelOnSite", z_unit: float) -> "list[Alignment]":
    import shapely

    from ..geodata.crs import mentions_feet
    from ..products.section_lines import SAME_PLACE, alignments
    from .shared.tables import read_table

    table = read_table(run, "ALIGNMENT").named_by(run.text("NAME_FIELD"))
    shapes = table.geometries(model.site.crs)
    usable = (shapely.get_dimensions(shapes) == 1) & (shapely.length(shapes) > SAME_PLACE)
    names = [(table.ids[row] if table.ids else "") or str(row + 1) for row in usable.nonzero()[0]]
    lines = alignments(shapes[usable], names, z_unit)
    if not lines:
        raise RockheadError(f"'{table.name}' has no line: choose a line layer, or a selection, that has one.")
    if not usable.all():
        run.progress.warn(f"{(~usable).sum()} of the rows of '{table.name}' have no line, and are left out.")
    unsure = z_unit == 1 and mentions_feet(table.crs) and not run.given("ALIGNMENT_UNITS")
    if unsure and any(line.has_axis for line in lines):
        run.progress.warn(
            "The line's CRS is in feet, but its Z and the diameter are read in metres, like the ground. "
            "If they are feet, set their unit (ALIGNMENT_UNITS) under Advanced."
        )
    return lines
