"""A file that is of no use is told what it is, and only an error page is to be fetched again."""

import pytest

from formats.desk import drop, sample
from manual import ROOT
from subpoint.core.errors import InputError

ICON = (ROOT / "static/root/icon.png").read_bytes()
BOX = '{"type": "Polygon", "coordinates": [[[5, 45], [15, 45], [15, 55], [5, 45]]]}'


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("GP data has not updated since your last successful\ndownload of GROUP=x", "CelesTrak"),
        ("<html><title>403 - Forbidden: Access is denied.</title>", "will not help"),
        ("403 Forbidden", "will not help"),
        ("No GP data found", "no such data"),
        ("<!DOCTYPE html><title>Our stations</title><p>Welcome", "not a data file"),
        ("", "empty"),
        (BOX, "coverage or revisit"),
        ("azimuth,elevation\n0,4\n90,5\n180,2", "Import a horizon"),
        ("BEGIN:VCALENDAR\nEND:VCALENDAR", "calendar"),
        ("OBJECT_NAME,NORAD_CAT_ID,OPS_STATUS_CODE,INCLINATION\nA,1,+,51", "SATCAT"),
        ('{"type": "Topology", "objects": {}}', "TopoJSON"),
        ('{"colour": "red"}', "keys colour"),
        ("part,cost\nbolt,2", "columns part and cost"),
        ("<svg></svg>", "root “svg”"),
        ("name,lat,lon\nTromsø,1,2\n".encode("utf-16")[:-1], "UTF-16 that was cut off"),
        pytest.param(ICON, "picture", id="png"),
    ],
)
async def test_a_stray_file_is_told_what_it_is(rig, text, what):
    with pytest.raises(InputError, match=what) as refusal:
        await drop(rig, text)
    assert "again" not in str(refusal.value)


@pytest.mark.parametrize(
    "text", ["<html><h1>502 Bad Gateway</h1></html>", '{"error": "You must be logged in"}']
)
async def test_an_error_page_is_to_be_downloaded_again(rig, text):
    with pytest.raises(InputError, match="download the data again"):
        await drop(rig, text)


@pytest.mark.parametrize(
    ("tool", "text", "place"),
    [
        ("import_elements", sample("sites.csv"), "Import gateways"),
        ("import_elements", sample("bookings-stk-report.txt"), "Import antenna windows"),
        ("import_gateways", sample("fleet.tle"), "Import elements"),
        ("import_gateways", BOX, "as their region"),
        ("import_windows", sample("stations-satnogs.json"), "Import gateways"),
    ],
    ids=lambda _: "",
)
async def test_a_file_at_the_wrong_door_is_shown_the_right_one(rig, tool, text, place):
    with pytest.raises(InputError, match=place):
        await rig.call(tool, text=text)
