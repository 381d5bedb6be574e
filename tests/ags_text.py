"""Made-up AGS files. A group is (name, headings, units, rows)."""

import csv
import io


def quoted(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def ags4(*groups):
    rows = []
    for name, headings, units, data in groups:
        rows += [["GROUP", name], ["HEADING", *headings], ["UNIT", *units], ["TYPE", *"X" * len(units)]]
        rows += [["DATA", *row] for row in data] + [[]]
    return quoted(rows)


def ags3(*groups):
    rows = []
    for name, headings, units, data in groups:
        rows += [[f"**{name}".replace("LOCA", "HOLE")]]
        rows += [[f"*{heading}".replace("LOCA_", "HOLE_") for heading in headings], ["<UNITS>", *units[1:]]]
        rows += [*data, []]
    return quoted(rows)


def loca(*rows, unit="m", more=()):
    headings = ["LOCA_ID", "LOCA_NATE", "LOCA_NATN", "LOCA_GL", *more]
    return "LOCA", headings, ["", "m", "m", unit, *[""] * len(more)], rows


def geol(*rows, unit="m"):
    return "GEOL", ["LOCA_ID", "GEOL_TOP", "GEOL_BASE", "GEOL_DESC"], ["", unit, unit, ""], rows


def by_depth(name, headings, *rows):
    """A WETH, CORE or HORN group."""
    return (
        name,
        ["LOCA_ID", f"{name}_TOP", f"{name}_BASE", *headings],
        ["", "m", "m", *[""] * len(headings)],
        rows,
    )
