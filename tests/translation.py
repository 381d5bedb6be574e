"""Updates a Qt Linguist file and compiles it. Usage: translation.py rockhead_LOCALE.ts

Qt's own extractors would file a plain `tr(...)` under the enclosing class, and cannot see the help pages.
"""

import ast
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]


def texts():
    for path in sorted([*ROOT.glob("algorithms/**/*.py"), *ROOT.glob("ui/*.py")]):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="tr"), args=[ast.Constant(value=text)]):
                    yield text
    for path in sorted(ROOT.glob("resources/help/*.html")):
        yield path.read_text(encoding="utf-8")


def update(path):
    """Translations of texts that are still in use are kept."""
    earlier = ElementTree.parse(path).iter("message") if path.exists() else ()
    known = {message.findtext("source"): message.find("translation") for message in earlier}
    root = ElementTree.Element("TS", version="2.1", language=path.stem.partition("_")[2])
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "Rockhead"
    for text in dict.fromkeys(texts()):
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        message.append(known.get(text, ElementTree.Element("translation", type="unfinished")))
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    subprocess.run(["lrelease", str(path)], check=True)


if __name__ == "__main__":
    update(Path(sys.argv[1]))
