"""Quantiles as users type them, and as bands and fields name them."""

import re

from ..errors import RockheadError

MOST_QUANTILES = 200


def parse_percentages(text: str) -> tuple[float, ...]:
    """Distinct and rising."""
    words = [word for word in re.split(r"[,;\s%]+", text) if word]
    try:
        percentages = sorted({float(word) for word in words})
    except ValueError:
        percentages = []
    # A list that is all below 1 is surely of fractions.
    if not (percentages and all(0.1 <= each <= 99.9 for each in percentages) and percentages[-1] >= 1):
        raise RockheadError(
            f"The quantiles '{text}' are not percentages from 0.1 to 99.9: type them like 5,50,95."
        )
    if len(percentages) > MOST_QUANTILES:
        raise RockheadError(f"{len(percentages)} quantiles are too many: ask for at most {MOST_QUANTILES}.")
    return tuple(percentages)


def quantile_name(kind: str, percentage: float) -> str:
    """Such as depth_p05 and level_p97_5."""
    whole, _, decimals = f"{percentage:g}".partition(".")
    return f"{kind}_p{whole:0>2}" + (f"_{decimals}" if decimals else "")
