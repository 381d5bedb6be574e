"""Lengths in metres, as a report shows them."""

from dataclasses import dataclass

from ...geodata.units import unit_symbol
from .page import number


@dataclass(frozen=True)
class Lengths:
    """Depths and levels are in the results' unit. Distances in plan are always in metres."""

    unit: float

    @property
    def symbol(self) -> str:
        return unit_symbol(self.unit)

    def bare(self, metres: float, signed: bool = False) -> str:
        return number(metres / self.unit, 2, signed)

    def __call__(self, metres: float, signed: bool = False) -> str:
        decimals = 2 if abs(metres / self.unit) < 1 else 1
        return f"{number(metres / self.unit, decimals, signed)}\N{NO-BREAK SPACE}{self.symbol}"


def distance(metres: float) -> str:
    """To two figures, which is all that a rule of thumb deserves."""
    return f"{number(float(f'{metres:.2g}'), 1 if metres < 10 else 0)}\N{NO-BREAK SPACE}m"
