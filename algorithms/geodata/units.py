"""Units of length. A unit is passed about as the number of metres in it."""

FOOT = 0.3048


def is_foot(unit: float) -> bool:
    """Any of them: the US survey foot and older ones differ by millionths."""
    return abs(unit - FOOT) < 1e-3


def unit_symbol(unit: float) -> str:
    return "m" if unit == 1 else "ft" if is_foot(unit) else f"{unit:g} m"
