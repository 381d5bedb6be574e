"""Where a hole goes below its collar."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Leg(NamedTuple):
    """A straight part of a hole, which lasts until the next one starts."""

    start: float  # along the hole from the collar
    inclination: float  # degrees down from horizontal, as in both AGS3 and AGS4: 90 is vertical
    bearing: float  # degrees clockwise from grid north; NaN if not recorded


@dataclass(frozen=True)
class HolePath:
    """Legs in order, the first from the collar. Without any, the hole is vertical."""

    legs: tuple[Leg, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "HolePath":
        """From `start:inclination:bearing; ...`. Raises ValueError."""
        legs = []
        for leg in filter(str.strip, text.split(";")):
            start, inclination, bearing = leg.split(":")
            legs.append(Leg(float(start), float(inclination), float(bearing.strip() or "nan")))
        if not all(math.isfinite(leg.start) and not math.isinf(leg.bearing) for leg in legs):
            raise ValueError(text)
        return cls(tuple(sorted(legs)))

    def __str__(self) -> str:
        return "; ".join(":".join(f"{value:g}" for value in leg) for leg in self.legs).replace("nan", "")

    @property
    def possible(self) -> bool:
        return all(abs(leg.inclination) <= 90 for leg in self.legs)

    @property
    def inclined(self) -> bool:
        return any(_dip(leg) < 90 for leg in self.legs)

    def at(self, length: float) -> tuple[float, float, float]:
        """East, north and down from the collar, this far along the hole. With no bearing, it only sinks."""
        if not self.inclined:
            return 0.0, 0.0, length
        east = north = down = 0.0
        ends = [min(max(leg.start, 0), length) for leg in self.legs[1:]]
        for leg, start, end in zip(self.legs, [0.0, *ends], [*ends, length], strict=True):
            dip, bearing = math.radians(_dip(leg)), math.radians(leg.bearing)
            down += (end - start) * math.sin(dip)
            if not math.isnan(bearing):
                east += (end - start) * math.cos(dip) * math.sin(bearing)
                north += (end - start) * math.cos(dip) * math.cos(bearing)
        return east, north, down

    def doubts(self) -> list[str]:
        """What had to be assumed."""
        assumed = {
            "inclination 0 taken as not recorded, so as vertical": any(
                leg.inclination == 0 for leg in self.legs
            ),
            "negative inclination taken as downwards": any(leg.inclination < 0 for leg in self.legs),
            "inclined with no bearing, so the position is in doubt": any(
                _dip(leg) < 90 and math.isnan(leg.bearing) for leg in self.legs
            ),
        }
        return [doubt for doubt, holds in assumed.items() if holds]


def _dip(leg: Leg) -> float:
    """Logging programs write 0 for vertical pits and holes, and mining ones count downwards as negative."""
    return abs(leg.inclination) or 90.0
