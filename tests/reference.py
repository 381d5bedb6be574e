"""Writes docs/reference.md from the algorithms' own definitions. `make reference` runs it."""

import html
import re
import tempfile
from collections import defaultdict

from qgis.core import Qgis, QgsApplication

import support

PAGE = support.ROOT / "docs" / "reference.md"
GROUPS = ("prepare", "map", "use", "check", "setup")
TOPICS = {
    "Rasters in": {"kriging", "section"},
    "Boreholes in": {"kriging", "validate"},
    "Maps out": {"kriging", "applymodel"},
    "Results of a fit": {"kriging", "strata"},
    "Logs in": {"pickrockhead", "strata"},
    "Strata out": {"strata", "applymodel"},
    "A saved model": {"section"},
    "Others": set(),
}
HEADER = ["", "| Name | In the dialog | Takes | Meaning |", "|---|---|---|---|"]
KINDS = {
    "source": "layer",
    "vector": "layer",
    "multilayer": "rasters",
    "field": "column",
    "string": "text",
    "boolean": "true or false",
    "crs": "CRS",
    "enum": "choice",
    "sink": "new layer",
    "rasterDestination": "new raster",
    "fileDestination": "new file",
    "folderDestination": "new folder",
}
INTRODUCTION = """# Algorithm reference

`make reference` writes this page from the code. An algorithm is called as `rockhead:<id>`; the
[tutorial](tutorial.md) shows how. Names in **bold** must be given, and † marks those under Advanced in
the dialog. A choice is given by its number. A script gets only the outputs that it names. The ready-made
[graphical models](graphical-models.md) have a page of their own.
"""


def algorithms():
    provider = QgsApplication.processingRegistry().providerById("rockhead")
    own = [algorithm for algorithm in provider.algorithms() if hasattr(algorithm, "execute")]
    return sorted(own, key=lambda algorithm: (GROUPS.index(algorithm.groupId()), algorithm.name()))


def cell(text):
    return html.escape(html.unescape(text), quote=False).replace("|", "\\|")


def takes(parameter):
    kind, default = KINDS.get(parameter.type(), parameter.type()), parameter.defaultValue()
    if kind == "choice":
        options = ", ".join(f"{number} {option}" for number, option in enumerate(parameter.options()))
        kind = f"any of {options}" if parameter.allowMultiple() else options
    elif kind == "file" and parameter.behavior() == Qgis.ProcessingFileParameterBehavior.Folder:
        kind = "folder"
    elif kind == "number":
        low, high = parameter.minimum(), parameter.maximum()
        kind = "whole number" if parameter.dataType() == Qgis.ProcessingNumberParameterType.Integer else kind
        kind += (f" from {low:g}" if low > -1e300 else "") + (f" to {high:,g}" if high < 1e300 else "")
    if default in (None, ""):
        return cell(kind)
    typed = ",".join(map(str, default)) if isinstance(default, list) else default
    return f"{cell(kind)}; default `{str(typed).lower() if isinstance(typed, bool) else typed}`"


def row(parameter):
    flags, flag = parameter.flags(), Qgis.ProcessingParameterFlag
    needed = not flags & flag.Optional and parameter.defaultValue() is None
    name = f"**`{parameter.name()}`**" if needed else f"`{parameter.name()}`"
    name += " †" if flags & flag.Advanced else ""
    return f"| {name} | {cell(parameter.description())} | {takes(parameter)} | {cell(parameter.help())} |"


def rows(algorithm):
    """A row for each parameter, and for each result that is none."""
    parameters = [row(parameter) for parameter in algorithm.parameterDefinitions()]
    results = [one for one in algorithm.outputDefinitions() if not algorithm.parameterDefinition(one.name())]
    return parameters + [f"| `{one.name()}` | | a result | {cell(one.description())}. |" for one in results]


def section(algorithm, shared):
    """Its own rows, and links to the tables that it shares."""
    summary = re.sub(r"<.*?>", "", algorithm.shortHelpString().partition("</p>")[0])
    lines = ["", f"## {algorithm.name()}", "", f"*{algorithm.displayName()}.* {cell(summary)}"]
    own, links = rows(algorithm), []
    for title, table in shared.items():
        names = [name_in(line) for line in table if line in own]
        own = [line for line in own if line not in table]
        link = f"[{title}](#{title.lower().replace(' ', '-')})"
        if names:
            links.append(
                f"- All of {link}" if len(names) == len(table) else f"- From {link}: {', '.join(names)}"
            )
    return lines + (HEADER + own if own else []) + (["", *links] if links else [])


def name_in(line):
    return re.search(r"`\w+`", line)[0]


def shared_tables():
    """The rows that several algorithms have, each under the first topic whose algorithms all have it."""
    users = defaultdict(set)
    for algorithm in algorithms():
        for line in rows(algorithm):
            users[line].add(algorithm.name())
    tables = {title: [] for title in TOPICS}
    for line, names in users.items():
        if len(names) > 1:
            tables[next(title for title, having in TOPICS.items() if having <= names)].append(line)
    return {title: table for title, table in tables.items() if table}


def page():
    shared = shared_tables()
    lines = [INTRODUCTION, "| Group | Id | In the menu |", "|---|---|---|"]
    for one in algorithms():
        lines.append(f"| {one.group()} | [`{one.name()}`](#{one.name()}) | {one.displayName()} |")
    for algorithm in algorithms():
        lines += section(algorithm, shared)
    lines += ["", "## Shared parameters"]
    for title, table in shared.items():
        lines += ["", f"### {title}", *HEADER, *table]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        support.start_qgis(profile)
        PAGE.write_text(page(), encoding="utf-8", newline="\n")
