"""Installing libraries beside QGIS's own: choose versions, install a draft, try it, and rename it."""

import importlib
import json
import re
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ...errors import RockheadError
from ...libraries import LIBRARIES, missing
from ...progress import Progress
from .interpreter import Interpreter

# What pip may print, and what that means for the user. The first to match counts.
ADVICE = {
    "No module named pip": "this Python has no pip, so install your system's python3-pip",
    "no such option": "this pip is too old, so update it to 22.2 or later",
    "No space left|not enough space": "the disk is full, so free 1 GB",
    "CERTIFICATE_VERIFY_FAILED": "the server's certificate is not trusted, so set PIP_CERT to your "
    "organisation's certificate file, or use a folder of wheels",
    "ProxyError|Tunnel connection failed": "the proxy failed, so check it under Settings → Options → Network",
    "connection broken|ConnectionError|timed out": "the package index cannot be reached, so check the "
    "connection and the proxy under Settings → Options → Network, or use a folder of wheels",
    "ResolutionImpossible": "no version fits the libraries that QGIS has, so update QGIS",
    "No matching distribution": "no wheel for this Python and system was found, so check that the folder of "
    "wheels or the package index has one",
}


def install(names: Sequence[str], folder: Path, wheels: Path | None, progress: Progress) -> list[str]:
    """Add these libraries, by import name, as a new subfolder of `folder`. Returns what was installed.

    Nothing that is there is touched: Windows would not let go of a library that is loaded.
    """
    draft = folder / f".{uuid.uuid4().hex[:8]}"
    try:
        _clear_abandoned(folder)
        draft.mkdir(parents=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            python = Interpreter(Path(scratch), progress)
            pip = _Pip(python, wheels)
            progress.say("Choosing versions that fit the libraries in QGIS…")
            chosen = _choose(names, pip, progress.part(0, 0.4))
            progress.say(f"Installing {', '.join(chosen)}…")
            arguments = ["--no-deps", "--target", str(draft), *chosen]
            pip.install(arguments, _counter(progress.part(0.4, 0.8), len(chosen)))
            progress.advance(0.9)
            _try_out(names, draft, python)
        progress.check()
        draft.rename(folder / time.strftime("%Y%m%d-%H%M%S"))
    except OSError as error:
        raise _failure(
            f"{folder} cannot be written, so check its permissions and space", str(error)
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return chosen


@dataclass(frozen=True)
class _Pip:
    python: Interpreter
    wheels: Path | None

    def install(self, arguments: Sequence[str], hear: Callable[[str], None]) -> None:
        # Wheels only: nothing is compiled, and no package's set-up script runs.
        command = ["-m", "pip", "install", "--only-binary=:all:", "--no-user", "--no-input", "--retries=2"]
        command += ["--progress-bar=off", "--disable-pip-version-check"]
        if self.wheels:
            command += ["--no-index", "--find-links", self.wheels.resolve().as_uri()]
        lines: list[str] = []

        def record(line: str) -> None:
            lines.append(line)
            hear(line)

        if not self.python.run([*command, *arguments], record):
            output = "\n".join(lines)
            self.python.progress.say("\n".join(lines[-20:]))
            advice = (text for pattern, text in ADVICE.items() if re.search(pattern, output))
            errors = [line for line in lines if line.startswith("ERROR")] or lines[-1:]
            raise _failure(next(advice, "pip failed, and the log has its output"), "".join(errors[:1]))


def _choose(names: Sequence[str], pip: _Pip, progress: Progress) -> list[str]:
    """The exact versions to add. pip is held to every version that is here, which would be loaded first."""
    present = _present_versions()
    pins, report = pip.python.scratch / "pins.txt", pip.python.scratch / "report.json"
    # pip refuses the free-form versions that some system packages have.
    regular = (f"{name}=={v}" for name, v in present.items() if re.fullmatch(r"\d+(\.\d+)*(\.post\d+)?", v))
    pins.write_text("\n".join(regular), encoding="utf-8")
    wanted = [LIBRARIES[name] for name in names]
    whole = [need for library in wanted for need in library.needs or [library.requirement]]
    alone = [library.requirement for library in wanted if library.needs]
    hear, chosen = _counter(progress, 2 * len(wanted) + 4), {}
    for requirements, options in ((whole, []), (alone, ["--no-deps"])):
        if requirements:
            pip.install(
                ["--dry-run", "--report", report.name, "-c", pins.name, *options, *requirements], hear
            )
            for item in json.loads(report.read_text(encoding="utf-8"))["install"]:
                chosen[_canonical(item["metadata"]["name"])] = item["metadata"]["version"]
    if not chosen.keys() - present.keys():
        raise _failure("pip lists the packages but their files are gone, so reinstall QGIS", ", ".join(names))
    return [f"{name}=={version}" for name, version in sorted(chosen.items()) if name not in present]


def _present_versions() -> dict[str, str]:
    versions: dict[str, str] = {}
    for distribution in metadata.distributions():
        if "Name" in distribution.metadata:
            versions.setdefault(_canonical(distribution.metadata["Name"]), distribution.version)
    # Some builds of QGIS ship libraries without the records that pip reads.
    for name in ("numpy", "scipy", "pandas", "matplotlib"):
        if name not in versions and not missing([name]):
            versions[name] = importlib.import_module(name).__version__
    return versions


def _try_out(names: Sequence[str], draft: Path, python: Interpreter) -> None:
    # The macOS bundle's separate Python may refuse compiled code that QGIS did not sign.
    if sys.platform == "darwin":
        return
    python.progress.say("Checking that they load…")
    lines = [""]
    if not python.run(["-c", f"import {', '.join(names)}"], lines.append, extra_path=[draft]):
        raise _failure("the new libraries do not load beside those in QGIS, so update QGIS", lines[-1])


def _counter(progress: Progress, expected: int) -> Callable[[str], None]:
    """Advances as pip names each package."""
    seen = []

    def hear(line: str) -> None:
        if line.startswith(("Collecting", "Processing")):
            seen.append(line)
            progress.advance(min(len(seen) / expected, 1))
        elif line.startswith("Downloading") and ".metadata" not in line:
            progress.say(line)

    return hear


def _clear_abandoned(folder: Path) -> None:
    """Drafts that a crash left. A recent one may belong to another QGIS that is still at work."""
    for draft in folder.glob(".*"):
        if time.time() - draft.stat().st_mtime > 24 * 3600:
            shutil.rmtree(draft, ignore_errors=True)


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _failure(advice: str, detail: str) -> RockheadError:
    return RockheadError(f"Nothing was installed: {advice} ({detail.removeprefix('ERROR: ')}).")
