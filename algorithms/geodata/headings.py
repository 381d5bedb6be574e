"""Guessing from a table's headings which column is which. Only dialogs use it, where the guess is seen."""

import re
from collections.abc import Sequence

_ROCK = "(bedrock|rockhead|rock|rh)"
_LEVEL = "(level|elevation|elev|rl)"
_UNIT = "(m|ft|feet|mbgl|bgl|mod|maod|mpd|masl|yn|yesno)?"
# For each parameter, patterns from the surest down, for a heading in lower case with only its letters.
_LIKELY = {
    "DEPTH_FIELD": (f"depth(to|of)?{_ROCK}|{_ROCK}depth|dtb", "depth"),
    "LEVEL_FIELD": (f"{_ROCK}{_LEVEL}|{_LEVEL}(of)?{_ROCK}",),
    "REACHED_FIELD": (f"(reached|hit|proved){_ROCK}|{_ROCK}(reached|proved|found|hit)|reached(ro)?",),
    "GROUND_FIELD": (
        f"(ground|collar|surface){_LEVEL}|groundlev",
        "ground|collar|gl|locagl|holegl",
        "elev(ation)?",
    ),
    "ID_FIELD": ("(bore|borehole|hole|bh|well|loca|location)(id|name|no|number|ref)?", "name|id"),
    "X_FIELD": ("x|east(ing)?(coordx?)?|lon|long|longitude",),
    "Y_FIELD": ("y|north(ing)?(coordy?)?|lat|latitude",),
}


def likely_columns(headings: Sequence[str], has_geometry: bool) -> dict[str, str | None]:
    """A heading or None for each column parameter. Where two fit equally well, neither is chosen."""
    guesses = {name: _likeliest(headings, patterns) for name, patterns in _LIKELY.items()}
    if guesses["LEVEL_FIELD"]:  # beside a rock level, a bare "depth" is often the hole's own
        guesses["DEPTH_FIELD"] = _likeliest(headings, _LIKELY["DEPTH_FIELD"][:1])
    if guesses["DEPTH_FIELD"]:
        guesses["LEVEL_FIELD"] = None
    return guesses | ({"X_FIELD": None, "Y_FIELD": None} if has_geometry else {})


def _likeliest(headings: Sequence[str], patterns: Sequence[str]) -> str | None:
    for pattern in patterns:
        found = [
            name
            for name in headings
            if re.fullmatch(f"({pattern}){_UNIT}", re.sub(r"[\W_]", "", name.lower()))
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None
