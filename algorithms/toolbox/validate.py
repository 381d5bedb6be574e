"""Cross-validate methods side by side."""

from functools import partial
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
)

from ...ui import borehole_styles
from ..errors import RockheadError
from ..libraries import missing, require
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.borehole_inputs import (
    BOREHOLE_LIBRARIES,
    add_borehole_parameters,
    column_parameter,
    read_boreholes,
)
from .shared.run import Run
from .shared.styling import present
from .shared.versions import versions

if TYPE_CHECKING:
    from ..products.contenders import Contender
    from ..products.splits import Split
    from ..products.validation import Validation
    from .shared.borehole_reading import BoreholeInput

RANDOM, BLOCKS, EIGHTY_TWENTY, FIELD = range(4)
DEFAULT_METHODS = [0, 1, 2, 3, 4]
_BOOSTING = ("sklearn", "xgboost", "ngboost")


def _methods() -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each one's title and libraries. Scripts choose by position, so add only at the end."""
    return {
        "nxgboost": (tr("N-XGBoost"), _BOOSTING),
        "rvm": (tr("RVM"), ()),
        "kriging": (tr("Kriging"), ()),
        "published": (tr("N-XGBoost as published"), _BOOSTING),
        "idw": (tr("Inverse distance"), ()),
        "linear": (tr("Linear regression"), ("sklearn",)),
        "mlp": (tr("MLP"), ("sklearn",)),
        "svm": (tr("SVM"), ("sklearn",)),
        "gbrt": (tr("Gradient-boosted trees"), ("sklearn",)),
        "xgboost": (tr("XGBoost"), ("sklearn", "xgboost")),
        "lightgbm": (tr("LightGBM"), ("sklearn", "lightgbm")),
    }


class Algorithm(RockheadAlgorithm):
    group_id = "check"
    libraries = BOREHOLE_LIBRARIES

    def displayName(self) -> str:
        return tr("Compare methods by cross-validation")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_borehole_parameters(self)
        self._add_methods()
        self._add_split()
        self._add_outputs()

    def _add_methods(self) -> None:
        titles = [title for title, _ in _methods().values()]
        self.add(
            QgsProcessingParameterEnum("METHODS", tr("Methods"), titles, True, DEFAULT_METHODS),
            tr(
                "Each is fitted afresh to every fold's training holes. From inverse distance down, they give "
                "no intervals and cannot read short holes. LightGBM runs only where it is installed."
            ),
        )
        self.add(
            QgsProcessingParameterBoolean("SMOGN", tr("Also run with SMOGN"), False),
            tr("Runs N-XGBoost and the paper's rivals again, with synthetic deep holes for training."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterBoolean("TUNE", tr("Also run with tuning (slow)"), False),
            tr(
                "Runs N-XGBoost and the paper's rivals again, tuned by Bayesian optimisation within each "
                "fold's training holes. Allow a few minutes for each method."
            ),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterEnum(
                "TARGET", tr("Target of the rivals"), [tr("Depth"), tr("Level")], False, 1
            ),
            tr("The paper fits its rivals to level. On a hill, depth may suit them better."),
            advanced=True,
        )

    def _add_split(self) -> None:
        splits = [tr("Random folds"), tr("Spatial blocks"), tr("80/20, as in the paper"), tr("By a column")]
        self.add(
            QgsProcessingParameterEnum("SPLIT", tr("How to hold holes out"), splits, False, RANDOM),
            tr("Random folds test prediction between holes, and blocks test it in gaps."),
        )
        self.add(
            column_parameter("FOLD_FIELD", tr("Column to split by")),
            tr(
                "Each value, such as a campaign or contractor, is held out in turn; a hole with none only "
                "trains. Choosing a column replaces random folds."
            ),
        )
        self.add(
            QgsProcessingParameterNumber(
                "FOLDS", tr("Number of folds"), defaultValue=5, minValue=2, maxValue=50
            ),
            tr("For random folds and blocks. The time taken grows with it."),
            advanced=True,
        )
        double = Qgis.ProcessingNumberParameterType.Double
        self.add(
            QgsProcessingParameterNumber(
                "BLOCK_SIZE", tr("Side of a block, in metres"), double, None, True, 1
            ),
            tr("As wide as the gaps that matter to you. Left empty, it gives about eight blocks a fold."),
            advanced=True,
        )

    def _add_outputs(self) -> None:
        kinds, sink = Qgis.ProcessingSourceType, QgsProcessingParameterFeatureSink
        self.add(
            sink("OUTPUT_SCORES", tr("Scores of the methods"), kinds.Vector, None, True),
            tr("A row for each method and fold: the held-out scores, and beside them the training ones."),
        )
        self.add(
            sink("OUTPUT_PREDICTIONS", tr("Held-out predictions"), kinds.VectorPoint, None, True),
            tr("Every input row, with its fold and the depth that each method predicted without that fold."),
        )
        self.add(
            QgsProcessingParameterFileDestination(
                "OUTPUT_REPORT", tr("Comparison of the methods"), tr("HTML files (*.html)"), None, True
            ),
            tr("One HTML file that compares the methods."),
        )
        self.addOutput(QgsProcessingOutputString("BEST_METHOD", tr("Method with the lowest CRPS")))

    def execute(self, run: Run) -> dict[str, Any]:
        from ..products.validation import validate

        chosen, libraries = _read_contenders(run)
        given = read_boreholes(run)
        validation = validate(
            given.site, _read_split(run, given), chosen, given.seed, run.progress.part(0, 0.95)
        )
        _announce(run, validation)
        results = {"BEST_METHOD": validation.results[0].contender.id}
        if path := run.output_file("OUTPUT_REPORT"):
            from ..products.report.validation_report import write_validation_report

            settings = _settings(run, validation) | {"Seed": str(given.seed)}
            write_validation_report(
                validation, settings, versions([*self.libraries, *libraries]), path, run.progress
            )
            results["OUTPUT_REPORT"] = str(path)
        return results | _write_tables(run, validation, given)


def _read_contenders(run: Run) -> tuple[list["Contender"], list[str]]:
    """With the libraries that they need, which are checked now, not minutes into the run."""
    from ..products.contenders import contenders

    picked = run.algorithm.parameterAsEnums(run.parameters, "METHODS", run.context)
    methods = {key: method for number, (key, method) in enumerate(_methods().items()) if number in picked}
    if "lightgbm" in methods and missing(["lightgbm"]):
        run.progress.warn("LightGBM is left out, because the Python package lightgbm is not installed.")
        del methods["lightgbm"]
    if not methods:
        raise RockheadError("There is no method to compare: choose at least one under METHODS.")
    titles = {key: title for key, (title, _) in methods.items()}
    chosen = contenders(titles, run.flag("SMOGN"), run.flag("TUNE"), run.choice("TARGET") == 1)
    libraries = [name for _, needs in methods.values() for name in needs]
    libraries += ["pandas", "smogn"] * any(one.smogn for one in chosen)
    libraries += ["bayes_opt"] * any(one.tuned for one in chosen)
    libraries += ["matplotlib"] * run.given("OUTPUT_REPORT")
    require(*libraries)
    return chosen, libraries


def _read_split(run: Run, given: "BoreholeInput") -> "Split":
    from ..geodata.cells import texts
    from ..products import splits

    holes, kind, column = given.site.holes, run.choice("SPLIT"), run.text("FOLD_FIELD")
    if column and kind in (BLOCKS, EIGHTY_TWENTY):
        raise RockheadError(
            f"Two splits are chosen: clear FOLD_FIELD ('{column}'), or set SPLIT to split by it."
        )
    if column:
        of_hole = dict(zip(given.site.outcomes.hole.tolist(), texts(given.table.column(column)), strict=True))
        return splits.by_labels(holes, [of_hole.get(hole, "") for hole in range(len(holes))], column)
    if kind == FIELD:
        raise RockheadError("To split by a column, choose that column as FOLD_FIELD.")
    if kind == BLOCKS:
        return splits.in_blocks(holes, run.integer("FOLDS"), run.optional_number("BLOCK_SIZE"), given.seed)
    if kind == EIGHTY_TWENTY:
        return splits.eighty_twenty(holes, given.seed)
    return splits.at_random(holes, run.integer("FOLDS"), given.seed)


def _settings(run: Run, validation: "Validation") -> dict[str, str]:
    from ..models.rivals import Rival

    settings = {"Split": validation.split.description, "Folds": str(len(validation.split.names))}
    if any(isinstance(one.contender.method, Rival) for one in validation.results):
        settings["Target of the paper's rivals"] = ("depth", "level")[run.choice("TARGET")]
    return settings


def _announce(run: Run, validation: "Validation") -> None:
    from ..geodata.units import unit_symbol

    unit, symbol = validation.site.vertical_unit, unit_symbol(validation.site.vertical_unit)
    run.progress.say(f"{validation.split.description} Scores of depth at held-out holes that reached rock:")
    for one in validation.results:
        scores = one.held_out_scores[-1]
        lengths = ", ".join(
            f"{name.upper()} {scores[name] / unit:.2f} {symbol}" for name in ("crps", "rmse", "mae")
        )
        held = f"{100 * scores['cover_90']:.0f} % within the 90 % interval"
        held = held if one.contender.probabilistic else "no intervals"
        dropped = not (one.contender.reads_short_holes or validation.site.holes.reached.all())
        run.progress.say(f"{one.contender.name}: {lengths}; {held}{'; short holes not used' * dropped}.")


def _write_tables(run: Run, validation: "Validation", given: "BoreholeInput") -> dict[str, str]:
    from ..geodata.units import unit_symbol
    from .shared.tables import write_new_table, write_table

    results, best, unit = {}, validation.results[0], validation.site.vertical_unit
    if destination := write_new_table(run, "OUTPUT_SCORES", validation.score_columns()):
        results["OUTPUT_SCORES"] = destination
    if destination := write_table(run, "OUTPUT_PREDICTIONS", given.table, validation.row_columns()):
        typical = best.held_out_scores[-1]["mae"] / unit
        style = partial(borehole_styles.checked, typical_error=typical, unit=unit_symbol(unit))
        present(
            run, destination, tr("Held-out predictions ({})").format(best.contender.name), style, order=10
        )
        results["OUTPUT_PREDICTIONS"] = destination
    return results
