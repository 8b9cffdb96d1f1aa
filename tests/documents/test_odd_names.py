"""A name that the scene holds survives every export, as the formats' own parsers see it."""

import base64
import csv
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import pytest

from rig import Rig, StillHost
from subpoint.formats.sites.gateways import read_gateways
from subpoint.native.host import NativeHost

pytestmark = pytest.mark.native

NAMES = [
    "Site\x1bA",
    "constructor",
    "__proto__",
    "a\x00b\rc\nd",
    "e\x0b\x85\uffff\u2028f",
    '#"<&;,\\',
]
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class DrawingHost(StillHost):
    chart_to_svg = NativeHost.chart_to_svg


async def passes_over_odd_names():
    rig = Rig(host=DrawingHost())
    await rig.call("new_scene")
    await rig.call("add_satellite", name="toString\x07", altitude_km=700, inclination_deg=98)
    for at, name in enumerate(NAMES):
        await rig.call("add_gateway", name=name, lat_deg=85, lon_deg=at)
    return rig, await rig.call("find_passes", hours=3)


async def test_charts_show_every_name():
    rig, result = await passes_over_odd_names()
    svg = (await rig.call("export_chart", chart=result["id"], format="svg"))["text"]
    shown = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"Site␛A", "constructor", "__proto__"} <= shown
    png = (await rig.call("export_chart", chart=result["id"], format="png"))["base64"]
    assert len(base64.b64decode(png)) > 5_000


async def test_tables_and_assets_keep_every_name():
    import icalendar
    import openpyxl

    rig, result = await passes_over_odd_names()
    files = {
        form: await rig.call("export_table", result=result["id"], format=form)
        for form in ("csv", "json", "ics", "xlsx")
    }
    assert {row["gateway"] for row in json.loads(files["json"]["text"])} == set(NAMES)
    rows = csv.DictReader(io.StringIO(files["csv"]["text"], newline=""))
    assert {row["gateway"].removeprefix("'") for row in rows} == set(NAMES)
    events = icalendar.Calendar.from_ical(files["ics"]["text"]).walk("VEVENT")
    assert len({each["summary"] for each in events}) == len(NAMES)
    sheet = openpyxl.load_workbook(io.BytesIO(base64.b64decode(files["xlsx"]["base64"]))).active
    assert "Site␛A" in {cell for row in sheet.values for cell in row}
    tle = (await rig.call("export_elements", format="tle"))["text"]
    assert not CONTROLS.search(files["ics"]["text"] + tle)
    for form in ("csv", "geojson"):
        text = (await rig.call("export_gateways", format=form))["text"]
        assert len(read_gateways(text).gateways) == len(NAMES)


async def test_reports_and_scenarios_open_again():
    rig, result = await passes_over_odd_names()
    report = (await rig.call("create_report", title=NAMES[0], results=[result["id"]]))["id"]
    html = (await rig.call("export_report", report=report, format="html"))["text"]
    assert not CONTROLS.search(html)
    assert (await rig.call("verify_report", text=html))["status"] == "identical"
    packed = (await rig.call("export_report", report=report, format="markdown"))["base64"]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as files:
        assert not any(CONTROLS.search(files.read(name).decode()) for name in files.namelist())
    other = Rig()
    text = (await rig.call("export_scenario"))["text"]
    await other.call("import_scenario", text=text, load=True)
    assert [each.name for each in other.workbench.scene.gateways] == NAMES
