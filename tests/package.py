"""Builds the ZIP for the QGIS plugin repository. Usage: package.py FOLDER"""

import configparser
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONTENTS = (
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "metadata.txt",
    "__init__.py",
    "plugin.py",
    "algorithms/**/*.py",
    "ui/**/*.py",
    "resources/**/*",
    "docs/**/*.md",
    "docs/**/*.png",
)


def build(folder):
    """The same sources give the same bytes."""
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    path = Path(folder) / f"rockhead-{metadata['general']['version']}.zip"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for source in sorted(source for pattern in CONTENTS for source in ROOT.glob(pattern)):
            if source.is_file() and not source.name.startswith("."):
                entry = zipfile.ZipInfo(f"rockhead/{source.relative_to(ROOT).as_posix()}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    print(build(sys.argv[1]))
