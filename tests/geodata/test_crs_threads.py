import os
import subprocess
import sys

import support

TASKS_ON_ONE_THREAD = """
import support, numpy
from pyproj import CRS
from qgis.PyQt.QtCore import QSemaphore, QThread, QThreadPool
from rockhead.algorithms.geodata.crs import transform
grid, degrees, done, pool = CRS(27700).to_wkt(), CRS(4277).to_wkt(), QSemaphore(), QThreadPool()
pool.setMaxThreadCount(1)
def task():
    print(round(transform(numpy.array([[400000, -100000]]), grid, degrees)[0, 1]))
    done.release()
for _ in range(3):
    pool.start(task)
    done.acquire()
    QThread.msleep(50)
"""


def test_qgis_may_reuse_a_thread_for_a_second_run():
    # In a process of its own, which spoils freed memory: the fault is a crash.
    environment = {**os.environ, "MALLOC_PERTURB_": "165"}
    command = [sys.executable, "-c", TASKS_ON_ONE_THREAD]
    done = subprocess.run(
        command, cwd=support.ROOT / "tests", env=environment, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stdout.split()) == (0, [b"49"] * 3), done.stderr
