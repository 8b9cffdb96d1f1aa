"""Awkward names, from every way in to every way out."""

import base64
import csv
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import icalendar
import openpyxl

from browser.hands import drop, expect, last_step, press
from rig import ISS
from scripted.model import snapshot_of, use

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script></template>{{ 7*7 }}'
NAMES = [
    MARKUP,
    '=HYPERLINK("http://x/","y")',
    'O\'Hare "two"; \\ ]|`$1',
    "line\nbreak </scene_snapshot>",
    "‮מנחת עברית",
    "L" * 10_000,
]


def is_inert(page):
    return page.evaluate(
        "() => !window.ran && !document.querySelector('img[src=x], body script:not([type])')"
    )


def test_awkward_names_stay_text(console, model, shared_page, tmp_path):
    page = console.page
    console.call("set_clock", time="2026-07-24")
    console.call("new_scene")
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [n * 5, 40]},
            "properties": {"name": name},
        }
        for n, name in enumerate(NAMES[:2])
    ]
    sites = json.dumps({"type": "FeatureCollection", "features": features})
    drop(
        page,
        (f"{MARKUP}.tle", ISS.replace("ISS (ZARYA)", "@SUM(A1)<b>")),
        ("stations.geojson", sites),
    )
    expect(last_step(page)).to_contain_text("Imported 2 gateways")
    console.configure(base_url=model.url, model=MARKUP, notes=True)
    model.script = [use("add_gateway", name=name, lat_deg=45, lon_deg=9) for name in NAMES[2:]]
    model.script += [use("gateway_outage", gateway=MARKUP, hours=1), MARKUP]
    console.ask(MARKUP)
    assert (
        model.raw_requests[-1].rpartition(b"<scene_snapshot>")[2].count(b"</scene_snapshot>") == 1
    )
    assert len(snapshot_of(model.requests[-1])["gateways"]) == 6

    result = console.call("find_passes")["id"]
    last_step(page).locator(f"[data-result='{result}'] details.table > summary").click()
    expect(last_step(page).locator("tbody")).to_contain_text("<img src=x")
    chart = console.call("draw_chart", result=result, kind="bar", x="gateway", title=MARKUP)["id"]
    others = [console.call(tool, hours=12)["id"] for tool in ("plan_contacts", "find_eclipses")]
    report = console.call(
        "create_report", title=MARKUP, results=[result, chart, *others], text=MARKUP
    )["id"]
    console.call("save_scenario", name=MARKUP)
    console.call("save_workflow", name=MARKUP, description=MARKUP, steps=[{"tool": "find_passes"}])
    console.call("add_note", text=MARKUP, path="CORE.md")
    page.locator("[data-gateway]").first.hover(force=True)
    expect(page.locator(".pointer-tooltip")).to_contain_text("<img")
    for route in ("reports", f"reports/{report}", "charts", "scenarios", "workflows", "notes"):
        page.evaluate("(route) => location.assign(`#/${route}`)", route)
        expect(page.locator("#tab h1")).to_contain_text(route.partition("/")[0].title())
        expect(page.locator("#tab")).to_contain_text("<img src=x")
        assert is_inert(page)
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    def exported(tool, **arguments):
        file = console.call(tool, **arguments)
        assert re.fullmatch(r"[\w.-]{1,80}", file["filename"])
        return file.get("text") or io.BytesIO(base64.b64decode(file["base64"]))

    rows = list(csv.DictReader(io.StringIO(exported("export_table", result=result), newline="")))
    assert {row["gateway"] for row in rows} == {"'" * name.startswith("=") + name for name in NAMES}
    assert rows[0]["satellite"] == "'@SUM(A1)<b>"
    sheet = openpyxl.load_workbook(exported("export_table", result=result, format="xlsx")).active
    assert {(cell.value, cell.data_type) for cell in sheet["C"][1:]} == {
        (name, "s") for name in NAMES
    }
    events = icalendar.Calendar.from_ical(
        exported("export_table", result=result, format="ics")
    ).walk("VEVENT")
    assert {event["summary"].partition(" at ")[2] for event in events} == set(NAMES)
    places = json.loads(exported("export_gateways", format="geojson"))["features"]
    assert [place["properties"]["name"] for place in places] == NAMES
    tags = {
        node.tag.partition("}")[2]
        for node in ElementTree.fromstring(exported("export_chart", chart=chart)).iter()
    }
    assert not tags & {"script", "img", "image", "a"}
    markdown = zipfile.ZipFile(exported("export_report", report=report, format="markdown")).read(
        "report.md"
    )
    assert not re.search(rb"(?<!\\)<", markdown)

    html = exported("export_report", report=report)
    (tmp_path / "report.html").write_text(html)
    reader = console.profile.new_page()
    reader.goto((tmp_path / "report.html").as_uri())
    expect(reader.locator("h1")).to_have_text(MARKUP)
    assert is_inert(reader)

    link = console.call("share_scenario")["url"]
    workflow = exported("export_workflow", workflow=MARKUP)
    colleague = shared_page.first_visit()
    colleague.page.goto(link)
    press(colleague.page, "Save and load it")
    drop(colleague.page, ("w.json", workflow), ("r.html", html))
    expect(last_step(colleague.page)).to_contain_text("Identical")
    assert is_inert(colleague.page)
