"""The wide view, linked selection, overlays and pins, by the HTML that the page is sent."""

import asyncio
import json
import re
from html import unescape

import pytest

from subpoint.scene.view import Subject

pytestmark = pytest.mark.native


class Desk:
    def __init__(self, console, screen):
        self.console, self.page, self.sent = console, console.page, screen.latest

    async def act(self, action, /, **arguments):
        if not self.sent:
            await self.console.start()
            await asyncio.gather(*self.page._background)
        answer = await self.console.handle(action, arguments)
        while route := self.sent.pop("navigate", None):
            await self.console.handle("navigate", {"route": route.removeprefix("#/")})
        await self.page.painted()
        assert "error" not in self.sent.get("toast", ""), self.sent["toast"]
        return answer

    async def call(self, tool, /, **arguments):
        return await self.act("call", name=tool, arguments=arguments)

    def html(self, region):
        return self.sent[region]["html"]

    async def click(self, region, pattern):
        """Run the action of the first element whose tag and text, up to the next tag, match."""
        elements = re.finditer(r'<\w+[^>]*data-action="(\w+)"[^>]*>[^<]*', self.html(region))
        element = next(each for each in elements if re.search(pattern, each[0]))
        arguments = re.search(r"""data-arguments=(["'])(.*?)\1[ >]""", element[0])
        await self.act(element[1], **json.loads(unescape(arguments[2])) if arguments else {})

    async def until_done(self):
        await asyncio.gather(*self.page._background, return_exceptions=True)
        await self.act("describe", kind="gateway", id="")

    def rows(self, kind=""):
        rows = re.findall(rf'<tr class="{kind}.*?</tr>', self.html("wide"), re.S)
        return [re.findall(r'<td class="\w+">([^<]*)', row) for row in rows]

    @property
    def selected(self):
        return [
            each.name_in(self.page.workbench.scene) for each in self.page.workbench.view.selection
        ]


def shown_time(iso):
    return iso.replace("T", " ").removesuffix("Z")


@pytest.fixture
def desk(console, screen):
    return Desk(console, screen)


async def test_a_whole_table_is_filtered_sorted_paged_and_exported_as_shown(desk):
    passes = await desk.call("find_passes", hours=3)
    at = {"result": passes["id"], "pane": 1}
    await desk.act("open_wide", result=passes["id"], table="passes")
    await desk.act("view_table", **at, column="max_elevation_deg", value=">20")
    await desk.act("view_table", **at, column="duration_s", value="long")
    await desk.act("view_table", **at, sort="-max_elevation_deg")
    await desk.act("turn_to_page", **at, values={"page": "999"})
    every = (await desk.call("read_table", result=passes["id"], limit=10_000))["rows"]
    high = sorted(
        (r["max_elevation_deg"] for r in every if r["max_elevation_deg"] > 20), reverse=True
    )
    assert [float(row[5]) for row in desk.rows()] == high[(len(high) - 1) // 50 * 50 :]
    assert "Not applied</b> Duration: “long” is not a number" in desk.html("wide")
    await desk.click("wide", "CSV, as shown")
    await desk.until_done()
    assert desk.sent["download"]["data"].count(b"\n") == len(high) + 1


async def test_a_bar_a_row_and_the_selection_follow_each_other(desk):
    plan = await desk.call("plan_contacts", hours=2)
    contact = plan["tables"]["contacts"]["rows"][70]
    await desk.act("open_wide", result=plan["id"], table="contacts")
    await desk.act("show_plan", result=plan["id"])
    await desk.click("timeline", '{"row": 70}')
    assert desk.selected == [contact["satellite"], contact["gateway"]]
    assert [row[3] for row in desk.rows("chosen")] == [shown_time(contact["start"])]

    await desk.act("choose_bar", result=plan["id"], number=1, bar=0)
    first = next(c for c in plan["tables"]["contacts"]["rows"] if c["gateway"] == "Svalbard")
    assert [row[3] for row in desk.rows("chosen")] == [shown_time(first["start"])]
    assert re.search(
        r'class="contact chosen[^>]*><title>' + first["satellite"], desk.html("timeline")
    )

    await desk.act("pick", kind="gateway", id="troll")
    assert ({row[1] for row in desk.rows("selected")}, desk.rows("chosen")) == ({"Troll"}, [])
    await desk.click("wide", "Only Troll")
    assert {row[1] for row in desk.rows()} == {"Troll"}


async def test_a_bar_stays_marked_after_planning_again_and_can_be_lifted(desk):
    plan = await desk.call("plan_contacts", hours=1)
    await desk.act("show_plan", result=plan["id"])
    await desk.act("step_contact", by=1)
    await desk.click("timeline", ">Bar$")
    assert 'class="contact chosen barred"' in desk.html("timeline")
    await desk.click("timeline", "Plan again")
    await desk.until_done()
    again = await desk.page.workbench.results.get("latest")
    assert (again.inputs.start, again.name[-5:]) == (plan["inputs"]["start"], "1 bar")
    assert "Stale" not in desk.html("timeline")
    await desk.call("select")
    await desk.click("timeline", 'class="held barred"')
    await desk.click("timeline", "Unbar")
    assert desk.page.workbench.scene.windows == ()
    await desk.click("timeline", ">Lock$")
    await desk.click("fleet", "Unlock")
    assert desk.page.workbench.scene.windows == ()


@pytest.mark.parametrize("change", ["new_scene", "load_scenario", "undo"])
async def test_an_overlay_and_a_plan_are_stale_over_any_other_scene(desk, change):
    await desk.call("save_scenario", name="Before")
    await desk.call("toggle_constellation", constellation="Polar")
    coverage = await desk.call("coverage", hours=0.1, grid_deg=20)
    await desk.act("show_on_globe", result=coverage["id"], number=1)
    plan = await desk.call("plan_contacts", hours=0.5)
    await desk.act("show_plan", result=plan["id"])

    def marks():
        return ["Stale" in desk.html(each) for each in ("overlay", "timeline")]

    await desk.call("commit_plan", result=plan["id"])
    assert not any(marks())
    await desk.call("undo")
    await desk.call(change, **{"name": "Before", "version": 1} if change == "load_scenario" else {})
    assert all(marks())
    await desk.call("redo" if change == "undo" else "undo")
    assert not any(marks())


async def test_an_old_row_never_selects_another_design_with_its_number(desk):
    passes = await desk.call("find_passes", hours=1, satellites=["Imager"])
    await desk.call("new_scene", preset="polar_star")
    await desk.act("open_wide", result=passes["id"], table="passes")
    assert ">Lock<" not in desk.html("wide")
    await desk.click("wide", "^<tr")
    assert desk.selected == [desk.rows()[0][1]]
    assert "is not in the scene" in desk.sent["toast"]


async def test_clicks_never_pile_up_pins_and_a_full_set_never_blocks_one(desk):
    chat, first_id = desk.page.chat, 1_000_000_001
    await desk.act("pin", kind="gateway", id="troll")
    for number in range(first_id, first_id + 60):
        await desk.console.handle("pick", {"kind": "satellite", "id": number})
    assert [each.id for each in chat.pins] == ["troll", str(first_id + 59)]
    await desk.act("pick", kind="gateway", id="awarua", extend=True)
    assert len(chat.pins) == len(desk.selected) + 1 == 3
    await desk.call("select")
    assert [each.id for each in chat.pins] == ["troll"]

    chat.pins = [Subject(kind="satellite", id=str(first_id + n)) for n in range(50)]
    await desk.act("pick", kind="gateway", id="wallops")
    assert desk.selected == ["Wallops"]
    await desk.click("chips", "Clear all pins")
    assert chat.pins == []


async def test_all_that_is_on_the_page_follows_the_time_zone(desk):
    await desk.call("gateway_outage", gateway="Troll", start="13:00", hours=1)
    plan = await desk.call("plan_contacts", hours=2)
    await desk.act("open_wide", result=plan["id"], table="contacts")
    await desk.act("unfold_table", result=plan["id"])
    await desk.act("show_plan", result=plan["id"])
    await desk.act("set_time_zone", values={"time_zone": "Tokyo"})
    await desk.act("step_contact", by=1)
    shown = [desk.html(region) for region in ("wide", "fleet", "timeline")]
    for html in [*shown, *desk.sent["entries"]["fragments"].values()]:
        assert not re.findall(r">[^<]*\bUTC|\(UTC\)", html)
    assert "2026-07-24 22:00 to 23:00 JST" in desk.html("fleet")
    assert "Start <small>JST</small>" in desk.html("wide")
    assert "2026-07-24 21:00:00" in desk.rows()[0]
    await desk.act("open_form", tool="set_clock", arguments={"time": "2026-07-24T16:00:00Z"})
    assert "Time (Asia/Tokyo)" in desk.sent["dialog"]
    assert 'value="2026-07-25 01:00"' in desk.sent["dialog"]


async def test_a_card_gets_its_rows_once_unfolded_and_at_what_is_selected(desk):
    result = (await desk.call("find_passes", hours=2))["id"]
    await desk.call("select", gateways=["Troll"])
    [folded] = [html for html in desk.sent["entries"]["fragments"].values() if result in html]
    assert 'data-when-open="unfold_table"' in folded and "<tr class" not in folded
    await desk.act("unfold_table", result=result)
    [unfolded] = desk.sent["entries"]["fragments"].values()
    assert unfolded.count("<tr class") == 15 and '<tr class="selected' in unfolded


async def test_a_table_is_copied_as_it_is_filtered_and_its_names_stay_text(desk):
    await desk.call("add_gateway", name="=<b>Pole</b>", lat_deg=89, lon_deg=0)
    at = {"result": (await desk.call("find_passes", hours=0.5))["id"], "pane": 1}
    await desk.act("view_table", **at, column="gateway", value="pole")
    await desk.act("copy_table", **at)
    copied = desk.sent["copyRich"]
    header, *rows = [line.split("\t") for line in copied["text/plain"].splitlines()]
    assert header[:3] == ["Satellite", "Gateway", "Rise (UTC)"]
    assert {row[1] for row in rows} == {"'=<b>Pole</b>"}
    assert copied["text/html"].count("&lt;b&gt;Pole") == len(rows)


async def test_an_offer_to_remove_the_starter_follows_the_scene(desk):
    def is_offered():
        return "Remove the starter sites" in desk.sent["entries"]["fragments"][step]

    await desk.call("import_gateways", text="name,lat,lon\nMine,10,20\n")
    step = desk.page.chat.transcript.entries[-1].id
    assert is_offered()
    await desk.act("do", tool="remove_preset", arguments={})
    assert not is_offered()
    assert "Remove the starter scene" not in desk.html("launch")
    await desk.act("do", tool="undo", arguments={})
    assert is_offered()


async def test_a_pass_on_the_strip_is_chosen_and_barred_with_no_plan_open(desk):
    await desk.call("select", satellites=["Polar 1-01"])
    await desk.until_done()
    await desk.click("timeline", 'class="pass free"')
    assert desk.selected == ["Polar 1-01", "Svalbard"]
    await desk.act("frame")
    await desk.until_done()
    await desk.click("detail", ">Bar$")
    await desk.until_done()
    assert desk.html("timeline").count('class="pass barred"') == 1


async def test_two_ticked_heat_maps_stand_side_by_side_on_one_scale(desk):
    ids = [
        (await desk.call("coverage", hours=1, grid_deg=30, step_s=300, satellites=[fleet]))["id"]
        for fleet in ("Imager", "Polar")
    ]
    await desk.act("open_ticked", values=dict.fromkeys(ids[::-1], "true"))
    assert desk.page.route == f"results/{ids[0]}/{ids[1]}"
    scales = re.findall(r'"viridis","domain":(\[.*?\])', unescape(desk.html("wide")))
    own = [(await desk.page.workbench.results.get(each)).charts[0].heat.low for each in ids]
    assert own[0] != own[1]
    assert json.loads(scales[0]) == json.loads(scales[len(scales) // 2]) == [min(own), 100]
