import subprocess
import sys

from qgis.core import QgsProject
from qgis.PyQt.QtGui import QImage

from support import ROOT


def test_the_demo_leaves_a_styled_project_that_can_be_moved_and_a_picture(qgis_app, tmp_path):
    subprocess.run([sys.executable, ROOT / "tests" / "demo.py", tmp_path / "demo"], check=True)
    folder = (tmp_path / "demo").rename(tmp_path / "moved")
    project = QgsProject()
    assert project.read(str(folder / "rockhead.qgz"))
    assert all(layer.isValid() for layer in project.mapLayers().values())
    assert project.mapLayersByName("Rockhead level (m)")[0].renderer().type() == "singlebandpseudocolor"
    picture = QImage(str(folder / "rockhead.png")).scaled(100, 100)
    assert len({picture.pixel(x, y) for x in range(100) for y in range(100)}) > 1000
