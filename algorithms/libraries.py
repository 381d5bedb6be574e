"""The Python libraries that Rockhead stands on, and the private folder for those that QGIS lacks."""

import importlib
import importlib.util
import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import RockheadError


@dataclass(frozen=True)
class Library:
    package: str
    oldest: str
    # If given, these are installed in place of the dependencies that the package declares.
    needs: tuple[str, ...] = ()

    @property
    def requirement(self) -> str:
        return f"{self.package}>={self.oldest}"


# By import name
LIBRARIES = {
    "numpy": Library("numpy", "1.24"),
    "scipy": Library("scipy", "1.10"),
    "shapely": Library("shapely", "2.0"),
    "pyproj": Library("pyproj", "3.4"),
    "rasterio": Library("rasterio", "1.3"),
    "matplotlib": Library("matplotlib", "3.6"),
    "threadpoolctl": Library("threadpoolctl", "3.1"),
    "pandas": Library("pandas", "1.5"),
    "sklearn": Library("scikit-learn", "1.2"),
    # Plain xgboost brings large GPU libraries, but on macOS there is no other.
    "xgboost": Library("xgboost" if sys.platform == "darwin" else "xgboost-cpu", "2.1"),
    # It declares lifelines and a new matplotlib, which clash with QGIS's own and play no part in a fit.
    "ngboost": Library("ngboost", "0.5", needs=("scikit-learn", "joblib", "sympy", "tqdm")),
    "smogn": Library("smogn", "0.1.2"),
    "bayes_opt": Library("bayesian-optimization", "3.2"),
}


def private_folder(profile: Path) -> Path:
    """Compiled libraries suit one Python and processor, and several copies of QGIS may share a profile."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return profile / "rockhead" / f"{python}-{platform.machine().lower()}"


def activate(folder: Path) -> None:
    """Put each finished installation in `folder` last on `sys.path`, so that QGIS's own libraries win."""
    for installation in sorted(folder.glob("[0-9]*")):
        if str(installation) not in sys.path:
            sys.path.append(str(installation))
            importlib.invalidate_caches()


def missing(names: Iterable[str] = LIBRARIES) -> list[str]:
    """Those of these import names that Python cannot find. Nothing is imported."""
    return [name for name in names if not _present(name)]


def _present(name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return spec is not None and spec.origin is not None  # a mere folder of that name has no origin


def packages(names: Iterable[str]) -> str:
    return ", ".join(LIBRARIES[name].package if name in LIBRARIES else name for name in names)


def require(*names: str) -> None:
    """Import these libraries, or say what is wrong and what to do."""
    if absent := missing(names):
        raise missing_error(absent)
    for name in names:
        try:
            module = importlib.import_module(name)
        except Exception as error:  # a compiled library fails to load in many ways
            raise _broken_error(name, error) from error
        version = getattr(module, "__version__", "")
        if name in LIBRARIES and () < _release(version) < _release(LIBRARIES[name].oldest):
            raise RockheadError(
                f"Rockhead needs {name} {LIBRARIES[name].oldest} or later, and never replaces the {version} "
                "that this QGIS has: update that package, or QGIS."
            )


def missing_error(names: Iterable[str]) -> RockheadError:
    return RockheadError(
        f"This needs Python packages that are not installed ({packages(names)}): choose Plugins → Rockhead → "
        "Install missing libraries, or run “qgis_process run rockhead:installdependencies”."
    )


def _broken_error(name: str, error: Exception) -> RockheadError:
    if "libomp" in str(error) and sys.platform == "darwin":
        return RockheadError(f"{name} needs OpenMP: run “brew install libomp”, or map with kriging or RVM.")
    cause = str(error).strip().partition("\n")[0]
    return RockheadError(
        f"The Python package {packages([name])} does not load ({cause}): delete the folder “rockhead” at the "
        "top of your QGIS profile, restart QGIS, and run rockhead:installdependencies."
    )


def _release(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])
