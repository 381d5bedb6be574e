"""Vector outputs harm nothing and keep every row."""

import hillside
import pytest
from hole_tables import FIELDS, clean_rows, layer_of, read_rows
from qgis.core import QgsProcessingException, QgsProcessingFeatureSourceDefinition, QgsProject

import support


@pytest.fixture(scope="module")
def model(qgis_app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    holes = layer_of(folder, clean_rows(12))
    support.run_algorithm("kriging", INPUT=holes, OUTPUT_MODEL=folder / "a.rockhead", **FIELDS)
    return folder / "a.rockhead"


@pytest.fixture
def predict(run, model, tmp_path):
    def predict(output="TEMPORARY_OUTPUT", points=None, rows=None):
        points = layer_of(tmp_path, rows or clean_rows(6)) if points is None else points
        return run("predictpoints", MODEL=model, INPUT=points, GROUND_FIELD="collar", OUTPUT=output)["OUTPUT"]

    return predict


def table_in(file, name):
    return f"ogr:dbname='{file}' table=\"{name}\" (geom)"


def test_an_input_is_not_replaced_under_any_spelling(predict, tmp_path):
    file = tmp_path / "piles.gpkg"
    predict(file)
    for output in (file, tmp_path / "piles", table_in(file, "PILES")):
        with pytest.raises(QgsProcessingException, match="is also an input"):
            predict(output, str(file))
    assert len(read_rows(predict(table_in(file, "results"), str(file)))) == 6


def test_a_geopackage_is_replaced_only_if_it_holds_one_layer(predict, tmp_path):
    file = tmp_path / "new folder" / "site.gpkg"
    predict(file)
    predict(file)
    predict(table_in(file, "other"))
    with pytest.raises(QgsProcessingException, match="holds 2 layers"):
        predict(file)
    assert len(read_rows(f"{file}|layername=other")) == 6


def test_the_dem_is_not_replaced_by_another_kind_of_output(run, tmp_path):
    dem = hillside.write_dem(tmp_path / "dem.tif", 60)
    with pytest.raises(QgsProcessingException, match="is also an input"):
        run("kriging", INPUT=layer_of(tmp_path, clean_rows()), DEM=dem, OUTPUT_MODEL=dem, **FIELDS)


def test_an_old_column_never_takes_a_results_name_in_a_shapefile(predict, tmp_path):
    rows = [row | {"rock_level": 1234, "rock_depth_2019": 1234} for row in clean_rows(6)]
    written, expected = read_rows(predict(tmp_path / "a.shp", rows=rows))[0], read_rows(predict())[0]
    for name in ("rock_level", "rock_depth"):
        assert written[name] == pytest.approx(expected[name])
    assert written["in_rock_le"] == written["in_rock_de"] == 1234


def test_columns_named_like_a_geopackages_own_are_kept(predict, tmp_path):
    rows = [row | {"fid": "a", "geom": "b"} for row in clean_rows(6)]
    written = read_rows(predict(tmp_path / "a.gpkg", rows=rows))[5]
    assert (written["in_fid"], written["in_geom"]) == ("a", "b")
    again = read_rows(predict(tmp_path / "b.gpkg", str(tmp_path / "a.gpkg")))[5]
    assert [name for name in again if "fid" in name] == ["fid", "in_fid"]


def test_formulas_stay_text_in_a_csv_and_are_read_back(predict, tmp_path):
    from rockhead.algorithms.geodata.cells import Column, texts

    ids = ["=1+1", "@SUM(1)", "-2+3", "+A1", "-3,5", "-"]
    rows = [row | {"id": name} for row, name in zip(clean_rows(6), ids, strict=True)]
    written = [row["id"] for row in read_rows(predict(tmp_path / "a.csv", rows=rows))]
    assert written == [f"'{name}" for name in ids[:4]] + ids[4:]
    assert texts(Column("id", written)) == ids
    assert [row["id"] for row in read_rows(predict(tmp_path / "a.xlsx", rows=rows))] == ids


@pytest.mark.parametrize("typed", [1, 6])
def test_lines_that_a_text_layer_drops_are_put_back(predict, typed):
    rows = clean_rows(6)
    for row in rows[:typed]:
        row["x"] = f"{row['x']:.2f}".replace(".", ",")
    rows[3]["y"] = "see note"
    found, expected = read_rows(predict(rows=rows)), read_rows(predict())
    assert [row["id"] for row in found] == [row["id"] for row in rows]
    assert found[0]["rock_depth"] == pytest.approx(expected[0]["rock_depth"])
    assert (found[3]["rock_depth"], found[3]["reason"]) == (None, "no position")


def test_a_selection_gains_no_dropped_lines(predict, tmp_path):
    rows = clean_rows(6)
    rows[3]["y"] = "n/a"
    layer = QgsProject.instance().addMapLayer(layer_of(tmp_path, rows))
    layer.selectByExpression("id = 'BH1'")
    found = read_rows(predict(points=QgsProcessingFeatureSourceDefinition(layer.id(), True)))
    QgsProject.instance().removeMapLayer(layer)
    assert [row["id"] for row in found] == ["BH1"]


def test_points_in_a_wrong_place_or_unit_are_flagged(run, model, tmp_path):
    rows = clean_rows(3)
    rows[1]["collar"] /= 0.3048
    rows[2]["x"] += 100_000
    dem, points = hillside.write_dem(tmp_path / "dem.tif", 60), layer_of(tmp_path, rows)
    found = run("predictpoints", MODEL=model, INPUT=points, DEM=dem, GROUND_FIELD="collar", OUTPUT="memory:")
    reasons = [row["reason"].partition(",")[0] for row in read_rows(found["OUTPUT"])]
    assert reasons == ["", "ground level far from the DEM", "far from every borehole"]
