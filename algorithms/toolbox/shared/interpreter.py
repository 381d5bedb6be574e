"""Running QGIS's own Python as a separate process, with QGIS's import path and proxy."""

import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtCore import QDir, QProcess, QProcessEnvironment
from qgis.PyQt.QtNetwork import QNetworkProxy

from ...errors import RockheadError
from ...progress import Progress


def find_python(executable: Path, prefix: Path, version: str) -> Path:
    """On Windows and macOS, `sys.executable` is QGIS itself. `version` is such as "3.12"."""
    candidates = [
        *([executable] if executable.name.lower().startswith("python") else []),
        prefix / "python.exe",  # Windows: the installer, OSGeo4W and conda
        prefix / "bin" / f"python{version}",  # Linux, and conda on macOS
        prefix.parent / "MacOS" / "python",  # the macOS bundle's wrapper, which sets PYTHONHOME
        executable.parent / "bin" / "python3",  # older macOS bundles
        prefix / "tools" / "python3" / f"python{version}",  # vcpkg
    ]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise RockheadError(f"Cannot find QGIS's Python under {prefix}, so pip cannot run: reinstall QGIS.")


def proxy_variables(proxy: QNetworkProxy) -> dict[str, str]:
    """With no HTTP proxy set in QGIS, pip follows the system's own settings."""
    kinds = QNetworkProxy.ProxyType
    if proxy.type() not in (kinds.HttpProxy, kinds.HttpCachingProxy) or not proxy.hostName():
        return {}
    login = f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@" if proxy.user() else ""
    address = f"http://{login}{proxy.hostName()}:{proxy.port()}"
    return {"http_proxy": address, "https_proxy": address}


@dataclass(frozen=True)
class Interpreter:
    scratch: Path  # for its temporary files, which a killed process cannot clear away
    progress: Progress

    def run(
        self, arguments: Sequence[str], hear: Callable[[str], None], extra_path: Sequence[Path] = ()
    ) -> bool:
        """Pass each line of output to `hear`, and say whether it succeeded. Cancelling kills it."""
        python = find_python(Path(sys.executable or ""), Path(sys.prefix), sysconfig.get_python_version())
        # QProcess opens no console window on Windows, and can wait for output with a time limit.
        process = QProcess()
        process.setProcessEnvironment(self._environment(extra_path))
        process.setWorkingDirectory(str(self.scratch))
        process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        process.start(str(python), list(arguments))
        if not process.waitForStarted():
            raise RockheadError(f"Cannot start {python} ({process.errorString()}): ask for it to be allowed.")
        try:
            process.closeWriteChannel()
            for line in self._lines(process):
                hear(line)
        finally:
            process.kill()
            process.waitForFinished()
        return process.exitStatus() == QProcess.ExitStatus.NormalExit and process.exitCode() == 0

    def _lines(self, process: QProcess) -> Iterator[str]:
        while process.state() != QProcess.ProcessState.NotRunning:
            self.progress.check()
            process.waitForFinished(200)
            while process.canReadLine():
                yield bytes(process.readLine()).decode(errors="replace").strip()

    def _environment(self, extra_path: Sequence[Path]) -> QProcessEnvironment:
        # Where pip is not installed, Python's own copy runs straight from its wheel.
        spare_pip = Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl")
        path = [entry for entry in (*map(Path, sys.path), *extra_path, *spare_pip) if entry.is_absolute()]
        variables = {
            "PYTHONPATH": QDir.listSeparator().join(map(str, path)),
            "PYTHONUTF8": "1",
            "PYTHONIOENCODING": "utf-8",
            "PYTHONUNBUFFERED": "1",
            "TMPDIR": str(self.scratch),
            **proxy_variables(QgsNetworkAccessManager.instance().fallbackProxy()),
        }
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in variables.items():
            environment.insert(name, value)
        return environment
