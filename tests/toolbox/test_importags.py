import pytest
from ags_text import ags4, geol, loca
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer


def test_a_folder_becomes_two_layers_and_a_bad_file_is_reported(run, tmp_path):
    (tmp_path / "étape 2").mkdir()
    text = ags4(loca(("A", 300100, 600200, 12.5), ("B", "", "", "")), geol(("A", 0, 4, "=CLAY")))
    (tmp_path / "étape 2" / "site.AGS").write_text(text)
    (tmp_path / "empty.ags").touch()
    feedback = QgsProcessingFeedback()
    outputs = {"OUTPUT_BOREHOLES": tmp_path / "holes.gpkg", "OUTPUT_INTERVALS": tmp_path / "intervals.gpkg"}
    results = run("importags", feedback, FOLDER=tmp_path, CRS="EPSG:27700", **outputs)
    holes, intervals = (QgsVectorLayer(results[name]) for name in outputs)
    assert holes.crs().authid() == "EPSG:27700"
    assert [hole.geometry().asWkt() for hole in holes.getFeatures()] == [
        "Point (300100 600200)",
        "Point EMPTY",
    ]
    assert [(row["hole_id"], row["base"], row["description"]) for row in intervals.getFeatures()] == [
        ("A", 4, "=CLAY")
    ]
    assert results["FILES_SKIPPED"] == 1
    assert "'empty.ags' was not imported" in feedback.textLog()


def test_holes_without_logs_give_an_empty_table(run, tmp_path):
    (tmp_path / "a.ags").write_text(ags4(loca(("A", 1, 2, 3))))
    results = run(
        "importags", INPUT=tmp_path / "a.ags", OUTPUT_BOREHOLES="memory:", OUTPUT_INTERVALS="memory:"
    )
    assert [results[name].featureCount() for name in ("OUTPUT_BOREHOLES", "OUTPUT_INTERVALS")] == [1, 0]


def test_what_to_read_must_be_clear(run, tmp_path):
    for inputs, words in [
        ({}, "either"),
        ({"FOLDER": tmp_path}, "no .ags"),
        ({"INPUT": __file__}, "not comma"),
    ]:
        with pytest.raises(QgsProcessingException, match=words):
            run("importags", **inputs, OUTPUT_BOREHOLES="memory:")
