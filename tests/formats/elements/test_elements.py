import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgp4 import omm
from sgp4.api import Satrec

from orbit_reference import elements_of, orbit, unix
from subpoint.core.errors import InputError, LimitError
from subpoint.core.progress import Progress, finish
from subpoint.formats.elements.reading import read_elements
from subpoint.formats.elements.tle import checksum
from subpoint.formats.elements.writing import write_omm, write_tle
from subpoint.formats.intake import unpack
from subpoint.motion.elements import ELEMENT_DTYPE, FIRST_DESIGNED_ID, ElementSets
from subpoint.motion.sgp4.propagator import Propagator

ONE = "1 24946U 97051C   09040.78448243  .00000153  00000-0  47668-4 0  4775"
TWO = "2 24946  86.3994 121.7028 0002288  85.1644 274.9812 14.34219863597336"
TLE = f"IRIDIUM 33\n{ONE}\n{TWO}\n"
MESSAGE = {
    "OBJECT_NAME": "IRIDIUM 33",
    "OBJECT_ID": "1997-051C",
    "EPOCH": "2009-02-09T18:49:39.281952",
    "MEAN_MOTION": 14.34219863,
    "ECCENTRICITY": 0.0002288,
    "INCLINATION": 86.3994,
    "RA_OF_ASC_NODE": 121.7028,
    "ARG_OF_PERICENTER": 85.1644,
    "MEAN_ANOMALY": 274.9812,
    "NORAD_CAT_ID": 24946,
    "BSTAR": 0.47668e-4,
    "MEAN_MOTION_DOT": 0.00000153,
    "MEAN_MOTION_DDOT": 0,
}


def tle_of(elements):
    return finish(write_tle(elements, Progress()))


def omm_of(elements, encoding):
    return finish(write_omm(elements, encoding, Progress()))


def read(text):
    return finish(read_elements(text, Progress()))


def signed(line):
    return line[:68] + str(checksum(line[:68]))


def as_csv(*messages):
    return "\n".join(
        ",".join(map(str, row)) for row in [messages[0], *(m.values() for m in messages)]
    )


def as_kvn(*messages):
    bodies = ("".join(f"{key} = {value}\n" for key, value in m.items()) for m in messages)
    return "".join(f"CCSDS_OMM_VERS = 2.0\n{body}" for body in bodies)


def as_xml(*messages):
    bodies = ("".join(f"<{k}>{v}</{k}>\n" for k, v in m.items()) for m in messages)
    return f"<ndm>{''.join(f'<omm><segment>{body}</segment></omm>' for body in bodies)}</ndm>"


def as_json(*messages):
    return json.dumps(messages, indent=1)


ENCODINGS = [as_csv, as_json, as_kvn, as_xml]
COUNTS = {
    "elements/active-2026-07-24.tle": 16_126,
    "elements/amsat-nasabare-2021-06.txt": 189,
    "elements/classfd-2026-07.tle": 401,
    "elements/decaying-2026-04.tle": 67,
    "elements/geo-2026-07-24.tle": 569,
    "elements/gps-ops-2026-07-24.tle": 32,
    "elements/iridium-NEXT-2026-07-24.tle": 80,
    "elements/oneweb-2026-07-24.tle": 651,
    "elements/planet-2026-07-24.tle": 123,
    "elements/spacetrack-3le-alpha5-2022-01.txt": 23_939,
    "elements/starlink-2026-07-24.tle": 10_778,
    "elements/stations-2026-07-24.tle": 23,
    "omm/celestrak-analyst-2026-04.json": 589,
    "omm/celestrak-iridium-NEXT-2026-04.json": 80,
    "omm/celestrak-iridium-NEXT-2026-04.tle": 80,
    "omm/celestrak-oneweb-2026-03.json": 651,
    "omm/celestrak-single-2020.xml": 1,
    "omm/celestrak-starlink-2026-06.csv": 10_634,
    "omm/celestrak-stations-6digit-2026-11.csv": 18,
    "omm/celestrak-visual-2026-04.kvn": 148,
    "omm/spacetrack-history-58214-2024-05.csv": 1,
    "omm/spacetrack-single-2020.json": 1,
    "omm/spacetrack-single-2020.kvn": 1,
    "omm/spacetrack-single-2020.xml": 1,
}
SIX_DIGITS = {23_939: 278, 589: 363, 18: 4}


@pytest.mark.parametrize(("path", "count"), COUNTS.items())
def test_real_files_import_whole(shared_data, path, count):
    (incoming,) = unpack("download", (shared_data / path).read_bytes())
    found = read(incoming.text)
    assert (incoming.kind, len(found.elements)) == ("elements", count)
    assert not found.rejected and not found.warnings
    assert count not in SIX_DIGITS or (found.elements.ids > 99_999).sum() == SIX_DIGITS[count]


def test_a_real_omm_gives_the_orbits_of_its_tle(shared_data):
    stem = shared_data / "omm/celestrak-iridium-NEXT-2026-04"
    tle, message = (elements_of(stem.with_suffix(s).read_text()) for s in (".tle", ".json"))
    assert (tle.names, tle.designators) == (message.names, message.designators)
    times_s = tle.epochs_s[:1] + 86_400
    positions = (Propagator(each).positions_teme_km(times_s) for each in (tle, message))
    np.testing.assert_allclose(*positions, rtol=0, atol=0.005)


def test_the_newest_of_several_sets_wins(shared_data):
    header, *rows = (
        (shared_data / "omm/spacetrack-history-58214-2024-05.csv").read_text().splitlines()
    )
    found = read("\n".join([header, *rows[::-1]]))
    assert found.superseded == 12
    assert found.elements.epochs_s[0] == pytest.approx(
        unix("2024-05-13T14:27:30.969792Z"), abs=1e-6
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff0 " + TLE.replace("\n", "\r\n").rstrip(),
        TLE.replace(" ", "\xa0"),
        TLE.replace("\n", "   \r\r"),
        f"SB KEPS @ AMSAT\nDecode 2-line elsets with the following key:\n\n{TLE}/EX\n",
        f"```text\n{TLE}```\n",
        "".join(f"> {line}\n" for line in TLE.splitlines()),
        TLE.replace("\n", " "),
        TLE.replace("U 97", "C 97").replace(" .00000153  00000-0  4", "+.00000153 +00000-0 +4"),
        TLE.replace(" 86.3994", "086.3994").replace("0002288", "   2288"),
        *(encode(MESSAGE) for encode in ENCODINGS),
        json.dumps({"data": [{key.lower(): str(value) for key, value in MESSAGE.items()}]}),
        json.dumps(MESSAGE)[:-1] + ",}",
        json.dumps({"name": "IRIDIUM 33", "line1": ONE, "line2": TWO}),
        "sep=;\n" + as_csv(MESSAGE | {"Extra": 1}).replace(",", ";").replace(".", ","),
        as_kvn(MESSAGE).replace("86.3994", "86.3994 [deg]"),
        as_json(
            MESSAGE | {"EPOCH": "2009-040T18:49:39.281952Z", "MEAN_ELEMENT_THEORY": "SGP/SGP4"}
        ),
        as_json(MESSAGE | {"EPOCH": "2009-02-09 13:19:39.281952-05:30"}),
    ],
    ids=lambda _: "",
)
def test_every_form_gives_the_clean_result(text):
    found = read(text)
    assert found.elements == elements_of(TLE) and not found.rejected
    assert found.warnings == ["Not read: “Extra”."] * ("Extra" in text)


def test_collapsed_spaces_are_repaired_with_a_warning():
    found = read(
        "1 26463U 00045A 15061.55382988 .00000103 00000-0 00000+0 0 9994\n"
        "2 26463 139.1946 350.2185 6613884 203.1366 0.5457 0.44214876 25797"
    )
    assert found.repaired == 1 and "repaired" in found.warnings[0]
    position_km = Propagator(found.elements).positions_teme_km(found.elements.epochs_s)[0, 0]
    assert position_km == pytest.approx([-20087.532, 12552.184, -7703.278], abs=0.001)


@pytest.mark.parametrize("name", ["2023-193D", "2 PATHFINDER", "1 A", "OBJECT A", "25544"])
def test_names_are_names(name):
    other = TLE.replace("24946", "24947")
    assert elements_of((TLE + other).replace("IRIDIUM 33", name)).names == (name, name)


def test_numbers_of_every_length():
    assert elements_of(TLE.replace("24946", "T0000")).ids.tolist() == [270_000]
    assert elements_of(TLE.replace("24946", "    5")).ids.tolist() == [5]
    assert elements_of(as_csv(MESSAGE | {"NORAD_CAT_ID": 799501299})).ids.tolist() == [799501299]


def test_the_drag_fields_exponent():
    assert elements_of(TLE.replace(" 47668-4", " 12000 0")).rows["bstar"][0] == 0.12
    assert " 45678-3 0" in tle_of(elements_of(as_json(MESSAGE | {"BSTAR": 0.00045678})))


@pytest.mark.parametrize(
    ("epoch", "expected"),
    [("57001.5", "1957-01-01"), ("56001.5", "2056-01-01"), ("25366.5", "2026-01-01")],
)
def test_two_digit_years_and_day_366(epoch, expected):
    elements = elements_of(TLE.replace("09040.78448243", epoch + "0000000"))
    assert elements.epochs_s[0] == unix(expected + "T12:00Z")


@pytest.mark.parametrize("ending", ["0", ""])
def test_a_bad_checksum_is_imported_with_the_line_and_the_right_digit(ending):
    found = read(f"X\n{ONE}\n{TWO[:-1]}{ending}")
    assert len(found.elements) == 1
    assert "Line 3" in found.warnings[0] and "should be 6" in found.warnings[0]


def test_warnings_are_bounded():
    found = read("".join(TLE.replace("24946", f"{number:05}") for number in range(1, 500)))
    assert len(found.warnings) == 11 and "more lines" in found.warnings[-1]


def test_bad_sets_are_listed_with_their_lines_and_the_good_ones_import():
    wrong_pair, tilted = TWO.replace("24946", "24947"), signed(TWO.replace(" 86.3", "186.3"))
    lines = [
        ONE,
        wrong_pair,
        ONE,
        "NAME",
        ONE,
        TWO,
        TWO,
        ONE,
        tilted,
        ONE.replace("47668", "4x668"),
        TWO,
    ]
    found = read("\n".join([*lines, ONE, TWO[:60]]))
    assert len(found.elements) == 1
    assert [rejection.line for rejection in found.rejected] == [2, 3, 7, 9, 10, 13]


@pytest.mark.parametrize("encode", [*ENCODINGS, lambda *m: tle_of(elements_of(as_json(*m)))])
def test_a_download_cut_anywhere_never_gives_a_wrong_orbit(encode):
    text = encode(MESSAGE, MESSAGE | {"NORAD_CAT_ID": 30000})
    whole = elements_of(text).rows[list(ELEMENT_DTYPE.names[:9])].tolist()
    for length in range(len(text) * 3 // 4, len(text)):
        if encode is as_json and text[length:].strip():
            with pytest.raises(InputError, match="broken or cut off"):
                read(text[:length])
            continue
        found = read(text[:length])
        rows = found.elements.rows[list(ELEMENT_DTYPE.names[:9])].tolist()
        assert rows == whole or (rows == whole[:1] and found.rejected), text[:length]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ('Invalid query: "GROUP=noaa&FORMAT=tle" (GROUP=noaa not found)', "Invalid query"),
        ("<!DOCTYPE html><html><body>403</body></html>", "web page"),
        ("CCSDS_OEM_VERS = 2.0\nOBJECT_NAME = X\n", "OEM"),
        ('<?xml version="1.0"?><opm id="CCSDS_OPM_VERS"></opm>', "OPM"),
        (as_kvn(MESSAGE | {"MEAN_ELEMENT_THEORY": "DSST"}), "DSST"),
        (as_xml(MESSAGE | {"MEAN_ELEMENT_THEORY": "SGP4-XP"}), "SGP4-XP"),
        (TLE.replace("-4 0 ", "-4 4 "), "SGP4-XP"),
        (as_csv(MESSAGE | {"EPOCH": "03/04/2026 10:00:00"}), "spreadsheet"),
        (as_json(MESSAGE | {"ECCENTRICITY": float("nan")}), "not a number"),
        ('<!DOCTYPE ndm [<!ENTITY a "b">]>' + as_xml(MESSAGE), "entities"),
        ("<ndm>" + "<a>" * 100_000, "nested"),
        (as_json(MESSAGE)[:-1] + "," + "[" * 100_000, "nested"),
    ],
    ids=lambda text: text[:12],
)
def test_what_is_not_sgp4_elements_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_too_many_sets_are_refused():
    with pytest.raises(LimitError, match="100,000"):
        read(TLE * 100_001)


def scaled(low, high, scale):
    return st.integers(low, high).map(lambda whole: whole / scale)


angles = scaled(0, 3_599_999, 1e4)
powers = st.builds("{}e{}".format, st.integers(-99_999, 99_999), st.integers(-14, -5)).map(float)
rows = st.tuples(
    st.integers(1, 339_999),
    st.integers(-4 * 10**11, 3 * 10**12).map(lambda ticks: ticks * 864),
    *(scaled(10**7, 17 * 10**8, 1e8), scaled(0, 9_999_999, 1e7), scaled(0, 1_800_000, 1e4)),
    *(angles, angles, angles, powers, scaled(-999_999, 999_999, 1e8), powers),
)
names = st.sampled_from(["ISS (ZARYA)", "=1+1", "0 DAY", "# 3", 'a, "b"', "Тува.", "2 PATHFINDER"])


@given(rows, names, st.sampled_from(["", "1998-067A"]))
def test_exports_read_back_unchanged(row, name, designator):
    elements = ElementSets(np.array([row], ELEMENT_DTYPE), (name,), (designator,))
    for text in (tle_of(elements), omm_of(elements, "json"), omm_of(elements, "csv")):
        found = read(text)
        assert found.elements == elements and not found.warnings


def test_sgp4_and_skyfield_read_exports_back_to_the_same_orbit():
    api = pytest.importorskip("skyfield.api")
    designed = orbit(20_184, 63.4, 10.5, eccentricity=0.7, first_id=FIRST_DESIGNED_ID)
    for elements in (elements_of(TLE), designed):
        _, one, two = tle_of(elements).splitlines()
        (from_json,) = json.loads(omm_of(elements, "json"))
        from_csv = Satrec()
        omm.initialize(from_csv, next(csv.DictReader(io.StringIO(omm_of(elements, "csv")))))
        by_skyfield = api.EarthSatellite.from_omm(api.load.timescale(), from_json).model
        ours = Propagator(elements).positions_teme_km(elements.epochs_s + 86_400)[0, 0]
        for record in (Satrec.twoline2rv(one, two), from_csv, by_skyfield):
            theirs = record.sgp4(record.jdsatepoch + 1, record.jdsatepochF)[1]
            assert theirs == pytest.approx(ours, abs=0.005)


def test_a_number_that_no_tle_can_hold_is_refused():
    with pytest.raises(InputError, match="OMM"):
        tle_of(elements_of(as_json(MESSAGE | {"NORAD_CAT_ID": 799501299})))
