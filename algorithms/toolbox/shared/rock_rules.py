"""Which intervals are rock: by an expression, or by a preset."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from qgis.core import (
    NULL,
    QgsExpression,
    QgsFeature,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExpression,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

from ...errors import RockheadError
from .algorithm import RockheadAlgorithm, tr
from .log_inputs import some_of
from .run import Run

if TYPE_CHECKING:
    from .tables import Table

Classes = list[bool | None]  # rock, soil, or not said; one for each interval

AUTOMATIC, GRADES, CODES, DESCRIPTIONS = range(4)
# A preset reads the columns with one of these in their names.
_GRADE_NAMES = ("weathering", "weth_", "grade")
_CODE_NAMES = ("geology", "geol_ge", "legend", "geol_leg", "code", "formation", "stratum", "lith", "type")
_DESCRIPTION_NAMES = ("desc",)


def add_rock_parameters(algorithm: RockheadAlgorithm) -> None:
    presets = [
        tr("Automatic: the expression or codes below; else grades, then descriptions"),
        tr("Weathering grade III or better"),
        tr("A list of codes"),
        tr("BS 5930 descriptions"),
    ]
    algorithm.add(
        QgsProcessingParameterEnum("PRESET", tr("What counts as rock"), presets, defaultValue=AUTOMATIC),
        tr(
            "With no expression and no codes, Automatic takes an interval's weathering grade where it has "
            "one, and otherwise its description."
        ),
    )
    algorithm.add(
        QgsProcessingParameterField(
            "ROCK_FIELD", tr("Column of grades, codes or descriptions"), None, "INTERVALS", optional=True
        ),
        tr("The one that a preset reads. Unset, it is found by its name."),
    )
    algorithm.add(
        QgsProcessingParameterString("ROCK_CODES", tr("Codes of rock"), optional=True),
        tr("Separated by commas, in any case, such as SST, MDST. Every other code is soil."),
    )
    algorithm.add(
        QgsProcessingParameterExpression(
            "ROCK_EXPRESSION", tr("Expression for rock"), None, "INTERVALS", optional=True
        ),
        tr('In place of a preset: true for an interval of rock, such as "rqd" >= 25. False or NULL is soil.'),
    )


def classify_intervals(run: Run, intervals: "Table") -> Classes:
    from ...geodata.descriptions import describes_rock, grade_is_rock

    preset, expression, codes = (
        run.choice("PRESET"),
        run.text("ROCK_EXPRESSION").strip(),
        run.text("ROCK_CODES"),
    )
    if (expression and (codes or preset != AUTOMATIC)) or (codes and preset in (GRADES, DESCRIPTIONS)):
        raise RockheadError("Rock is defined twice: keep one of the preset, the codes and the expression.")
    if expression:
        return _by_expression(run, intervals, expression)
    if codes or preset == CODES:
        return _by_codes(run, intervals, codes)
    field = run.text("ROCK_FIELD")
    grade_fields = [field] if field else _named_like(intervals, _GRADE_NAMES)
    if preset == DESCRIPTIONS or (preset == AUTOMATIC and field and _holds_prose(intervals, field)):
        grade_fields = []
    description_fields = [field] if field and not grade_fields else _named_like(intervals, _DESCRIPTION_NAMES)
    graded = _read(run, intervals, grade_fields, grade_is_rock, "weathering grades")
    described = _read(run, intervals, description_fields, describes_rock, "descriptions")
    if preset == GRADES or (field and grade_fields):
        _require(intervals, graded, "weathering grades from I to VI")
    if preset == GRADES:
        return _graded_only(graded, described if description_fields else [False] * len(graded))
    classes = [
        by_words if grade is None else grade for grade, by_words in zip(graded, described, strict=True)
    ]
    _require(intervals, classes, "descriptions of rock or soil")
    return classes


def _graded_only(graded: Classes, described: Classes) -> Classes:
    """Soil is not graded. Rock without a grade is not proved to be good enough, but neither is it soil."""
    return [
        False if grade is None and by_words is False else grade
        for grade, by_words in zip(graded, described, strict=True)
    ]


def _named_like(intervals: "Table", words: tuple[str, ...]) -> list[str]:
    names = intervals.fields.names()
    return list(dict.fromkeys(name for word in words for name in names if word in name.lower()))


def _holds_prose(intervals: "Table", field: str) -> bool:
    """Whether a column names materials, so that a 2 or a V in it is no grade."""
    from ...geodata.cells import texts
    from ...geodata.descriptions import describes_rock

    filled = [text for text in texts(intervals.column(field)) if text][:1000]
    return 2 * sum(describes_rock(text) is not None for text in filled) > len(filled)


def _read(
    run: Run, intervals: "Table", fields: list[str], rule: Callable[[str], bool | None], what: str
) -> Classes:
    """By the first of the fields that says anything."""
    from ...geodata.cells import texts

    progress = run.progress
    for field in fields:
        classes = []
        for text in texts(intervals.column(field)):
            progress.check()
            classes.append(rule(text))
        if count := len(classes) - classes.count(None):
            progress.say(f"Column '{field}' has {what} for {count} of {len(classes)} intervals.")
            return classes
    return [None] * len(intervals)


def _require(intervals: "Table", classes: Classes, what: str) -> None:
    if all(value is None for value in classes):
        raise RockheadError(
            f"'{intervals.name}' has no {what}: choose their column (ROCK_FIELD) or another preset, "
            "or give codes or an expression for rock."
        )


def _by_codes(run: Run, intervals: "Table", typed: str) -> Classes:
    """An interval with no code at all is left unclassed."""
    from ...geodata.cells import texts

    codes = {code for part in typed.split(",") if (code := _plain_code(part))}
    fields = [run.text("ROCK_FIELD")] if run.text("ROCK_FIELD") else _named_like(intervals, _CODE_NAMES)
    if not codes or not fields:
        raise RockheadError(
            "Give the codes of rock (ROCK_CODES) and the column that holds them (ROCK_FIELD)."
        )
    columns = [map(_plain_code, texts(intervals.column(field))) for field in fields]
    logged = [set(row) - {""} for row in zip(*columns, strict=True)]
    known = set().union(*logged)
    if unused := sorted(codes - known):
        message = f"No interval has the code {some_of(unused)} in {some_of(fields)}"
        if len(unused) == len(codes):
            raise RockheadError(f"{message}: choose among {some_of(sorted(known), 20)}, or another column.")
        run.progress.warn(f"{message}.")
    return [bool(row & codes) if row else None for row in logged]


def _plain_code(code: str) -> str:
    return " ".join(code.strip(" []'\"").upper().split())


def _by_expression(run: Run, intervals: "Table", text: str) -> Classes:
    expression = QgsExpression(text)
    if expression.hasParserError():
        raise RockheadError(f"Mend the expression for rock: {expression.parserErrorString().strip()}.")
    context = run.algorithm.createExpressionContext(run.parameters, run.context, run.source("INTERVALS"))
    context.setFields(intervals.fields)
    for name in sorted(expression.referencedColumns() - {"#!allattributes!#"}):
        intervals.column(name)  # refuses one that is not there, by name
    expression.prepare(context)
    feature, progress = QgsFeature(intervals.fields), run.progress
    classes: Classes = []
    for number, (row, shape) in enumerate(zip(intervals.rows, intervals.shapes, strict=True), 1):
        progress.check()
        feature.setAttributes(row)
        feature.setGeometry(shape)
        context.setFeature(feature)
        answer = expression.evaluate(context)
        if expression.hasEvalError() or isinstance(answer, str):
            cause = expression.evalErrorString() or f"it gives the text '{answer[:40]}', not true or false"
            raise RockheadError(
                f"Mend the expression for rock, which fails at interval row {number}: {cause}."
            )
        classes.append(answer != NULL and bool(answer))
    return classes
