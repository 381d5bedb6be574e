"""The cells of an AGS row as numbers in metres and degrees. One bad cell never stops a file."""

import math
import re
from functools import lru_cache

from ..errors import RockheadError
from .ags_file import Row
from .cells import Column, numbers, texts
from .units import FOOT

_METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": FOOT, "in": FOOT / 12, "yd": 3 * FOOT}
_SPELLINGS = {"met": "m", "fee": "ft", "foo": "ft", "inc": "in", "yar": "yd", "-": "m", "": "m"}
_LENGTH_UNIT = re.compile(
    r"(met(?:re|er)s?|feet|foot|inch(?:es)?|yards?|[cmk]?m|ft|in|yd|-?)(?:a?[cophs]d[nm]?|b?gl|am?sl|rl|msl|lat)?"
)
_DEGREES_MINUTES_SECONDS = re.compile(r"([-+]?)(\d{1,3}):(\d{1,2}):(\d{1,2}(?:\.\d*)?) ?([NSEW]?)")


class Cells:
    """A row's values. What cannot be read is NaN, and is listed in `problems`."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.problems = [row.fault] if row.fault else []

    @property
    def hole(self) -> str:
        return texts(Column("", [self.text("LOCA_ID", "HOLE_ID")]))[0]

    def text(self, *headings: str) -> str:
        """The first that is filled: AGS3 and AGS4 name some headings differently."""
        return self.row.cells.get(self._filled(headings), "")

    def number(self, *headings: str) -> float:
        return self._number(self._filled(headings), None)

    def length(self, *headings: str) -> float:
        """In metres, which a blank unit is taken to mean."""
        heading = self._filled(headings)
        unit = self.row.units.get(heading, "")
        if (metres := _metres_in(unit)) is None:
            raise RockheadError(
                f"{heading} is in '{unit[:20]}', which is no known length: give it in m or ft"
            )
        return round(self._number(heading, metres) * metres, 6)

    def degrees(self, heading: str) -> float:
        """A latitude or longitude, as degrees:minutes:seconds or as a decimal."""
        if not (match := _DEGREES_MINUTES_SECONDS.fullmatch(self.text(heading))):
            return self.number(heading)
        sign = -1 if match[1] == "-" or match[5] in ("S", "W") else 1
        return sign * (int(match[2]) + int(match[3]) / 60 + float(match[4]) / 3600)

    def _filled(self, headings: tuple[str, ...]) -> str:
        for heading in headings:
            if self.row.cells.get(heading):
                return heading
        return ""

    def _number(self, heading: str, unit: float | None) -> float:
        text = self.row.cells.get(heading, "")
        if (value := _read_number(text, unit)) is None:
            self.problems.append(f"{heading} '{text[:20]}' on line {self.row.line} is not a plain number")
            return math.nan
        return value


@lru_cache(maxsize=65536)
def _read_number(text: str, unit: float | None) -> float | None:
    try:
        return float(numbers(Column("", [text]), unit)[0])
    except RockheadError:
        return None


@lru_cache(maxsize=64)
def _metres_in(unit: str) -> float | None:
    """A datum may follow the unit, as in mOD or m bgl."""
    match = _LENGTH_UNIT.fullmatch(re.sub(r"[\s.()]", "", unit.lower()))
    return _METRES_IN[_SPELLINGS.get(match[1][:3], match[1])] if match else None
