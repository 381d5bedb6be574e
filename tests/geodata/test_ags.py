import csv
import io
import random
import time

import numpy as np
import pytest
from ags_text import ags3, ags4, by_depth, geol, loca, quoted
from pyproj import CRS

from rockhead.algorithms.errors import Cancelled, RockheadError
from rockhead.algorithms.geodata.ags import ags_files, import_ags
from rockhead.algorithms.progress import Progress

BRITAIN = CRS.from_epsg(27700).to_wkt()
HOLES = loca(("A", 300100, 600200, 12.5), ("B", 300150, 600250, 14))
STRATA = geol(("A", 0, 4, "Firm CLAY"), ("A", 4, 10, "Strong GRANITE"), ("B", 0, 3, "Dense SAND"))
GRADES = by_depth("WETH", ["WETH_WETH"], ("A", 4, 5, "IV"), ("A", 5, 6, "II"), ("A", 6, 10, "II"))
RUNS = by_depth("CORE", ["CORE_PREC", "CORE_RQD"], ("A", 3, 7, 80, 10), ("A", 7, 10, 100, 90))


@pytest.fixture
def read(tmp_path):
    def read(*contents, crs=BRITAIN):
        for name, content in zip("abc", contents, strict=False):
            (tmp_path / f"{name}.ags").write_bytes(content.encode() if isinstance(content, str) else content)
        return import_ags(ags_files(tmp_path), crs)

    return read


def rows(table, *names):
    return list(zip(*(table[name].tolist() for name in names), strict=True))


@pytest.mark.parametrize("version", [ags3, ags4])
def test_intervals_are_split_where_the_grade_or_the_run_changes(read, version):
    tables = read(version(HOLES, STRATA, GRADES, RUNS))
    assert tables.xy.tolist() == [[300100, 600200], [300150, 600250]]
    assert rows(tables.holes, "hole_id", "ground_level", "problem") == [("A", 12.5, None), ("B", 14, None)]
    assert rows(tables.intervals, "geol_row", "top", "base", "weathering") == [
        (1, 0, 3, None),
        (1, 3, 4, None),
        (2, 4, 5, "IV"),
        (2, 5, 7, "II"),
        (2, 7, 10, "II"),
        (3, 0, 3, None),
    ]
    np.testing.assert_equal(tables.intervals["tcr"], [np.nan, 80, 80, 80, 100, np.nan])


def test_ags3_lines_run_on(read):
    tables = read(
        '"**HOLE"\n"*HOLE_ID","*HOLE_REM","*HOLE_NATE",\n"*HOLE_NATN","*HOLE_GL","*HOLE_INCL"\n'
        '"<UNITS>","","m",\n"m","ft","deg"\n"A","one","5","","","60"\n"<CONT>","two","","7","1","60"\n'
        '"<CONT>","","","","1",""\n\n"**HOLE"\n"*HOLE_ID","*HOLE_FDEP"\n"A","9"\n\n'
        '"**GEOL"\n"*HOLE_ID","*GEOL_TOP","*GEOL_BASE","*GEOL_DESC"\n"A","0","1","Weak SAND"\n'
        '"<CONT>","",".5","STONE"\n'
    )
    assert rows(tables.holes, "easting", "northing", "ground_level", "inclination", "final_depth") == [
        (5, 7, 3.3528, 60, 9)
    ]
    assert rows(tables.intervals, "base", "description") == [(1.5, "Weak SANDSTONE")]


@pytest.mark.parametrize("version", [ags3, ags4])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (b"Firm CLAY,\r\n\r\nwith roots\r\n", "Firm CLAY,\n\nwith roots"),
        (b'Firm ""blue"" CLAY', 'Firm "blue" CLAY'),
        (b'CLAY in 6" casing', 'CLAY in 6" casing'),
        (b'CLAY, 6"', 'CLAY, 6"'),
        (b"CLAY at 45\xb0", "CLAY at 45\ufffd"),
        ("CLAY 黏土".encode(), "CLAY 黏土"),
    ],
)
def test_awkward_text_stays_in_its_cell(read, version, written, meant):
    tables = read(b"\xef\xbb\xbf" + version(HOLES, STRATA).encode().replace(b"Firm CLAY", written) + b"\x1a")
    assert tables.intervals["description"].tolist() == [meant, "Strong GRANITE", "Dense SAND"]


def test_lengths_become_metres(read):
    tables = read(ags4(loca(("A", 1, 2, 10), unit="ft AOD"), geol(("A", 0, 2500, "CLAY"), unit="mm")))
    assert (tables.holes["ground_level"][0], tables.intervals["base"][0]) == (3.048, 2.5)
    with pytest.raises(RockheadError, match=r"a\.ags.*GEOL_TOP is in 'fathom'"):
        read(ags4(HOLES, geol(("A", 0, 2, "CLAY"), unit="fathom")))


def test_every_geol_row_is_kept_with_its_problem(read):
    logged = {
        ("A", 0, 2): None,
        ("A", 3, 5): "gap from 2 to 3",
        ("A", 4, 6): "overlap from 4 to 5",
        ("A", 6, 6): "no thickness",
        ("A", 9, 7): "base above top",
        ("A", 6, ""): "no base depth",
        ("A", "six", 8): "GEOL_TOP 'six' on line 18 is not a plain number; no top depth",
        ("Z", 0, 1): "hole is not listed in LOCA or HOLE",
        ("", 0, 1): "no hole id",
    }
    tables = read(ags4(HOLES, geol(*[(*row, "CLAY") for row in logged])) + '"DATA","B","0"')
    assert tables.intervals["geol_row"].tolist() == list(range(1, 11))
    assert tables.intervals["problem"].tolist()[:-1] == list(logged.values())
    assert "3 cells for 5 headings" in tables.intervals["problem"][-1]
    assert set(tables.intervals["hole_id"]) == set(tables.holes["hole_id"])


def test_a_folder_keeps_repeated_ids_apart_and_reports_a_bad_file(read):
    tables = read(ags4(HOLES, STRATA), ags3(loca(("A", 1, 2, 3)), geol(("A", 0, 9, "PEAT"))), b"\x89PNG\0")
    assert tables.holes["hole_id"].tolist() == ["a:A", "B", "b:A"]
    assert rows(tables.intervals, "hole_id", "geol_row") == [("a:A", 1), ("a:A", 2), ("B", 3), ("b:A", 4)]
    assert list(tables.skipped) == ["c.ags"]


def test_a_file_without_holes_says_why(read):
    with pytest.raises(RockheadError, match=r"holds no holes.*PROJ"):
        read(ags4(("PROJ", ["PROJ_ID"], [""], [["1"]])))


def test_local_coordinates_never_mix_with_national_ones(read):
    more = ("LOCA_LOCX", "LOCA_LOCY")
    local = ("L", "", "", 5, 10, 20)
    mixed = read(ags4(loca(("A", 300100, 600200, 5, "", ""), local, ("Z", 0, 0, 5, "", ""), more=more)))
    assert np.isnan(mixed.xy[1:]).all()
    assert "local grid" in mixed.holes["problem"][1]
    assert "no coordinates" in mixed.holes["problem"][2]
    assert read(ags4(loca(local, more=more))).xy.tolist() == [[10, 20]]


def test_latitude_and_longitude_place_a_hole(read):
    text = ags4(loca(("A", "", "", 5, "55:30:00", "-0:45:00.0"), more=("LOCA_LAT", "LOCA_LON")))
    assert read(text, crs="").xy.tolist() == [[-0.75, 55.5]]
    assert read(text).xy[0] == pytest.approx([479_060, 623_270], abs=500)


def test_named_grids(read):
    british, irish = (
        ags4(loca((grid, 300000, 400000, 5, grid), more=["LOCA_GREF"])) for grid in ("OSGB", "OSI")
    )
    assert CRS(read(irish, crs="").crs).to_epsg() == 29903
    assert read(irish).xy.tolist() == [[300000, 400000]]
    both = read(british, irish)
    assert both.xy[0].tolist() == [300000, 400000]
    assert both.xy[1, 0] < 150_000  # Ireland is west of Britain
    with pytest.raises(RockheadError, match="not the degrees"):
        read(british, british, crs=CRS.from_epsg(4326).to_wkt())


def test_an_import_can_be_cancelled(tmp_path):
    (tmp_path / "a.ags").write_text(ags4(HOLES))
    with pytest.raises(Cancelled):
        import_ags(ags_files(tmp_path), progress=Progress(cancelled=lambda: True))


def damaged(data, chance):
    scraps = [b'"', b",", b"\n", b"\r", b"\0", b"\xff", b'"<CONT>"', b'"**GEOL"\n', b'"GROUP","LOCA"\n', b"*"]
    scraps += [b"1e999", b"1e29", b"nan", b"-", b":", b"9" * 400, b'"HEADING"', b"\xd9\xa3", b" " * 3000]
    data = bytearray(data)
    for _ in range(chance.randint(1, 8)):
        start, other = chance.randint(0, len(data)), chance.randint(0, len(data))
        new = chance.choice([b"", chance.choice(scraps), chance.randbytes(9), data[other : other + 80]])
        data[start : start + chance.choice([0, 0, 1, 4, 60, 10_000])] = new
    return bytes(data)


def test_any_bytes_end_quickly_in_tables_or_a_clear_error(read):
    chance = random.Random(5)
    survey = by_depth("HORN", ["HORN_INCL", "HORN_ORNT"], ("A", 0, 5, 60, 90), ("A", 5, 10, 50, 95))
    more = loca(("C", "", "", 1, "55:1:2", "-3:4:5", "OSGB"), more=("LOCA_LAT", "LOCA_LON", "LOCA_GREF"))
    seeds = [version(HOLES, more, STRATA, GRADES, RUNS, survey).encode() for version in (ags3, ags4)]
    cases = [damaged(chance.choice(seeds), chance) for _ in range(1500)]
    cases += [chance.randbytes(size) for size in (0, 1, 100, 100_000)]
    cases += [
        seed + scrap * 50_000 for seed in seeds for scrap in (b'"', b",", b'"\n', b" ", b'"<CONT>","x"\n')
    ]
    refused = 0
    for data in cases:
        started = time.process_time()
        try:
            tables = read(data)
            assert set(tables.intervals["hole_id"]) <= set(tables.holes["hole_id"])
            assert len(set(tables.holes["hole_id"])) == len(tables.xy) > 0
        except RockheadError as error:
            assert str(error).startswith("'a.ags' was not imported, because ")
            refused += 1
        assert time.process_time() - started < 10  # a hang, not a measure of speed
    assert 0.05 < refused / len(cases) < 0.95


def test_all_the_real_files_import(shared):
    files = ags_files(shared / "ags")
    tables = import_ags(files, BRITAIN)
    assert set(tables.holes["file"]) == set(files)
    assert not [problem for problem in tables.holes["problem"] if "not listed" in (problem or "")]
    assert np.nanmax(tables.holes["inclination"]) == 90


def test_the_real_ags4_files_agree_with_python_ags4(shared):
    from pandas import to_numeric
    from python_ags4 import AGS4

    compared = 0
    for name, path in ags_files(shared / "ags").items():
        if b'"GROUP"' not in path.read_bytes()[:20]:
            continue
        # python-ags4 fails at a quoted newline, so it is given a space for each.
        lines = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")))
        text = quoted([[cell.replace("\n", " ") for cell in line] for line in lines])
        frames = AGS4.AGS4_to_dataframe(io.StringIO(text, newline=None))[0]
        holes, strata = (frames[group].query("HEADING == 'DATA'") for group in ("LOCA", "GEOL"))
        ours = import_ags({name: path})
        assert ours.holes["hole_id"].tolist() == holes["LOCA_ID"].str.strip().tolist()
        pairs = {"easting": "NATE", "northing": "NATN", "ground_level": "GL", "final_depth": "FDEP"}
        for column, heading in ((column, f"LOCA_{suffix}") for column, suffix in pairs.items()):
            if heading in holes:
                np.testing.assert_allclose(ours.holes[column], to_numeric(holes[heading], errors="coerce"))
        assert ours.intervals["geol_row"].max() == len(strata)
        for number, theirs in enumerate(strata.itertuples(), 1):
            parts = {
                key: values[ours.intervals["geol_row"] == number] for key, values in ours.intervals.items()
            }
            assert parts["hole_id"][0] == theirs.LOCA_ID.strip()
            assert (parts["top"][0], parts["base"][-1]) == (float(theirs.GEOL_TOP), float(theirs.GEOL_BASE))
            assert (parts["description"][0] or "").replace("\n", " ") == theirs.GEOL_DESC.strip()
        compared += 1
    assert compared >= 10
