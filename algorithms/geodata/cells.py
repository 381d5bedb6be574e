"""Columns of values as people type them. What cannot be told apart is refused, by column and row."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import RockheadError

_BLANKS = {"", "n/a", "#n/a", "na", "n.a.", "nan", "null", "none", "nd", "n.d.", "nr", "unknown", "nodata"}
_NO_DATA = (-999, -999.25, -999.9, -999.99, -9999, -9999.9, -9999.99, -32767, -32768, -99999, -999999)
_YES = {"yes", "y", "true", "t", "1", "1.0", "1,0", "-1"}  # Access exports true as -1
_NO = {"no", "n", "false", "f", "0", "0.0", "0,0"}
_SIGNS = {">": 1, ">=": 1, "≥": 1, "⩾": 1, "<": -1, "<=": -1, "≤": -1, "⩽": -1}
_DASHES = str.maketrans({"−": "-", "–": "-", "—": "-", "’": "'", "\u200b": None, "\ufeff": None})

_TYPED_NUMBER = re.compile(
    r"'?(?P<bound>[<>]=?|[≥≤⩾⩽])? ?(?P<sign>[-+])? ?"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d*)?|[.,]?\d[\d.,]*)(?P<exponent>e[-+]?\d+)? ?"
    r"(?:(?P<metres>m|metres?|meters?)|(?P<feet>ft|feet|foot|'))?\.?(?: ?(?:bgl|a?od|asl))?"
)
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FORMULA = re.compile(r"\s*([=@]|[-+](?![\d\s.,]*$))")  # as a spreadsheet sees it; -3,5 and - are none
_DOUBT = re.compile(r"[,，]|\.\d+\.\d")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Column:
    """A column's values: numbers, text, booleans or None. `ids` name its rows in messages."""

    name: str
    values: Sequence[Any]
    ids: Sequence[str] | None = None

    def refuse(self, row: int, problem: str) -> RockheadError:
        """The error for a row, counted from 0. `problem` finishes "… holds 'x', which"."""
        place, value = row_name(row, self.ids), _text(self.values[row])[:60]
        return RockheadError(f"Column '{self.name}', {place}, holds '{value}', which {problem}.")


def row_name(row: int, ids: Sequence[str] | None) -> str:
    """As in "row 3 (BH7)". Rows are shown counted from 1, below the heading."""
    return f"row {row + 1}" + (f" ({ids[row][:60]})" if ids is not None and ids[row] else "")


def texts(column: Column) -> list[str]:
    """Ids and codes, trimmed; "" where empty. 7, 7.0 and " 7" are all "7", so that two tables join."""
    return [unicodedata.normalize("NFC", _text(value)).strip() for value in column.values]


def inert(value: Any) -> Any:
    """For a CSV file: text that a spreadsheet would run as a formula gains a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def yes_no(column: Column) -> np.ndarray:
    """1 for yes, 0 for no, and NaN where blank."""
    answers = np.full(len(column.values), np.nan)
    for row, value in enumerate(column.values):
        word = _tidy(_text(value))
        if word in _YES or word in _NO:
            answers[row] = word in _YES
        elif not _is_blank(word) and word != "-9999":
            raise column.refuse(row, "is neither yes nor no: use yes/no, Y/N, true/false or 1/0")
    return answers


def numbers(column: Column, unit: float | None = None) -> np.ndarray:
    """The numbers as they stand, with NaN for blanks and for codes such as -9999.

    `unit` is the metres in the column's unit. If it is given, a cell typed with another unit is refused.
    """
    values, bounds = bounded_numbers(column, unit)
    if bounds.any():
        raise column.refuse(
            int(np.flatnonzero(bounds)[0]), "is a bound: type a plain number or leave it empty"
        )
    return values


def without_words(column: Column) -> Column:
    """With blanks in place of the cells that are no numbers."""
    values = [value if _TYPED_NUMBER.fullmatch(_tidy(_text(value))) else None for value in column.values]
    return replace(column, values=values)


def bounded_numbers(column: Column, unit: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """As `numbers`, and for each: 1 if typed as `>15` or `≥15`, -1 if as `<15` or `≤15`, otherwise 0."""
    values, bounds = np.full(len(column.values), np.nan), np.zeros(len(column.values), np.int8)
    typed = {}
    # Without commas or grouping points nothing is in doubt, and plain numbers can skip the slow reading.
    plain = not any(isinstance(value, str) and _DOUBT.search(value) for value in column.values)
    for row, value in enumerate(column.values):
        if isinstance(value, int | float):  # or a boolean, as QGIS reads a column of only 0 and 1
            values[row] = value
        elif plain and isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
            values[row] = float(value)
        elif not _is_blank(word := _tidy(_text(value))):
            typed[row] = _match_number(column, row, word, unit)
    marks = _Marks.seen_in({match["digits"] for match in typed.values()})
    for row, match in typed.items():
        digits = marks.plain(match["digits"])
        if digits is None:
            raise column.refuse(
                row, "has a comma or point that could mark decimals or thousands: retype it like 1234 or 1.25"
            )
        values[row] = float(f"{match['sign'] or ''}{digits}{match['exponent'] or ''}")
        bounds[row] = _SIGNS.get(match["bound"], 0)
    values[~np.isfinite(values) | np.isin(values, _NO_DATA) | (np.abs(values) > 1e30)] = np.nan
    return values, bounds


def _text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, str):
        return value[1:] if value[:1] == "'" and _FORMULA.match(value, 1) else value  # undo `inert`
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    return " ".join(text.lower().split())


def _is_blank(word: str) -> bool:
    return word in _BLANKS or not word.strip("-?. ")


def _match_number(column: Column, row: int, word: str, unit: float | None) -> re.Match[str]:
    match = _TYPED_NUMBER.fullmatch(word)
    if match is None:
        raise column.refuse(row, "is not a number: correct it, leave it empty, or choose another column")
    if unit is not None and (match["metres"] or match["feet"]):
        typed, expected = "feet" if match["feet"] else "metres", "metres" if unit == 1 else "feet"
        if typed != expected:
            raise column.refuse(
                row, f"is in {typed} where {expected} are expected: set the vertical units, or convert it"
            )
    return match


@dataclass(frozen=True)
class _Marks:
    """What a column's unmistakable numbers show commas and points to be, which settles `1,234`."""

    decimal: frozenset[str]
    thousands: frozenset[str]

    @classmethod
    def seen_in(cls, column: set[str]) -> "_Marks":
        decimal, thousands = set(), set()
        for digits in column:
            if not _EITHER_WAY.fullmatch(digits) and (mark := _decimal_mark(digits)):
                decimal.update(set(digits) & {mark})
                thousands.update(set(digits) & {_OTHER_MARK[mark]})
        return cls(frozenset(decimal), frozenset(thousands))

    def plain(self, digits: str) -> str | None:
        """The digits as Python reads them, or None if they could mean two numbers or none."""
        mark = self._settle(digits[-4]) if _EITHER_WAY.fullmatch(digits) else _decimal_mark(digits)
        if mark is None:
            return None
        return digits.replace(_OTHER_MARK[mark], "").replace(mark, ".").replace(" ", "").replace("'", "")

    def _settle(self, mark: str) -> str | None:
        if (mark in self.decimal) != (mark in self.thousands):
            return mark if mark in self.decimal else _OTHER_MARK[mark]
        return "." if mark == "." and "," not in self.decimal else None


def _decimal_mark(digits: str) -> str | None:
    for mark, other in _OTHER_MARK.items():
        if (other not in digits and digits.count(mark) <= 1) or _GROUPED[mark].fullmatch(digits):
            return mark
    return None
