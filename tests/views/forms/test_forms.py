import re
from html.parser import HTMLParser

import pytest

from subpoint.scene.profile import Profile
from subpoint.scene.starter_imaging import EQUIPMENT


class Form(HTMLParser):
    """What a browser would send if nothing were typed, and the words that it would show."""

    def __init__(self, html):
        super().__init__()
        self.values, self.words, self._menu = {}, "", None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "select":
            self._menu = attributes["name"]
        elif tag == "option" and self._menu:
            if self._menu not in self.values or "selected" in attributes:
                self.values[self._menu] = attributes["value"]
        elif attributes.get("type") == "checkbox":
            self.values[attributes["name"]] = str("checked" in attributes).lower()
        elif tag in ("input", "textarea"):
            self.values[attributes["name"]] = attributes.get("value") or ""

    def handle_endtag(self, tag):
        if tag == "select":
            self._menu = None

    def handle_data(self, data):
        self.words += data


@pytest.fixture
def open_form(console, screen):
    async def opened(tool, **arguments):
        screen.latest.clear()
        await console.handle("open_form", {"tool": tool, "arguments": arguments})
        assert "toast" not in screen.latest
        return Form(screen.latest["dialog"])

    return opened


@pytest.fixture
def send_form(console, screen, open_form, monkeypatch):
    monkeypatch.setattr("subpoint.views.forms.actions._REFUSALS_WITHIN_S", None)

    async def sent(tool, opened_with=None, **typed):
        values = (await open_form(tool, **opened_with or {})).values
        assert typed.keys() <= values.keys()
        await console.handle("submit_form", {"tool": tool, "values": values | typed})
        return screen.latest.get("formError")

    return sent


@pytest.mark.native
async def test_every_form_opens_and_speaks_no_argument_name(console, open_form):
    call = console.workbench.call
    plan = (await call("plan_contacts", {"hours": 0.5})).for_caller()["id"]
    await call("save_chart", {"result": plan})
    await call("create_report", {"title": "R"})
    await call("gateway_outage", {"gateway": "Troll"})
    tools = [each for each in console.workbench.tools().values() if each.fields]
    assert len(tools) > 50
    for tool in tools:
        words = (await open_form(tool.name)).words
        assert not re.findall(r"\b[a-z]+_[a-z_]+", re.sub(r'"[^"]*"', "", words)), tool.name


async def test_a_refusal_uses_the_forms_label_and_names_the_field(send_form):
    refusal = await send_form("add_gateway", name="Kiruna", lat_deg="167", lon_deg="21")
    assert refusal["field"] == "lat_deg"
    assert refusal["beside"] == {"lat_deg": "Latitude must be at most 90, not “167”."}


async def test_a_horizon_is_typed_as_pairs_and_shown_again_so(console, send_form, open_form):
    place = {"name": "Kiruna", "lat_deg": "67.9", "lon_deg": "21"}
    assert (await send_form("add_gateway", **place, horizon="0 5, 90"))["field"] == "horizon"
    assert await send_form("add_gateway", **place, horizon="0 5, 90 12.5") is None
    added = console.workbench.scene.gateways[-1]
    assert (added.horizon, added.injected) == (((0, 5), (90, 12.5)), False)
    form = await open_form("edit_gateway", gateway=added.id, horizon=added.horizon)
    assert (form.values["gateway"], form.values["horizon"]) == ("Kiruna", "0 5, 90 12.5")


async def test_a_comparison_takes_its_analysiss_own_fields(console, send_form):
    await console.workbench.call("gateway_outage", {"gateway": "Troll"})
    assert await send_form("compare_scenarios", **{"arguments.hours": "0.5"}) is None
    step = console.chat.transcript.entries[-1]
    assert (step.status, float(step.arguments["arguments"]["hours"])) == ("done", 0.5)
    assert (step.arguments["first"], step.arguments["second"]) == ("baseline", "current")


async def test_each_refusal_stands_beside_its_own_field(send_form):
    refusal = await send_form("add_gateway", name="K", lat_deg="5", lon_deg="east", antennas="1.5")
    assert (list(refusal["beside"]), refusal["foot"]) == (["lon_deg"], "")
    refusal = await send_form("add_gateway", name=" ", lat_deg="5", lon_deg="5", antennas="1.5")
    assert refusal["beside"] == {
        "name": "Name must not be empty.",
        "antennas": "Antennas must be a whole number, not “1.5”.",
    }
    refusal = await send_form("find_passes", gateways="Troll, no_such")
    assert refusal["beside"]["gateways"].startswith("There is no gateway “no_such”.")


async def test_a_constellations_form_leaves_its_satellites_own_settings(console, send_form):
    call, one = console.workbench.call, 1_000_000_001
    await call("set_satellite_profile", {"satellites": [one], "priority": 5, "radios": ["S 2"]})
    await send_form("set_satellite_profile", {"satellites": ["Imager"]}, storage_gb="1.5 TB")
    step, own = console.chat.transcript.entries[-1], console.workbench.scene.profile_of(one)
    assert (own.priority, own.radios[0].band, own.storage_gb) == (5, "S", 1500)
    assert (step.message, step.warnings) == ("Set the profile of Imager: storage 1,500 GB.", [])
    await send_form("set_satellite_profile", {"satellites": ["Imager"]}, priority="2")
    assert "own setting of 1 satellite" in console.chat.transcript.entries[-1].warnings[0]


async def test_an_emptied_field_is_cleared_or_refused_and_never_kept(console, send_form):
    call, imager, troll = console.workbench.call, {"satellites": ["Imager"]}, {"gateway": "troll"}
    settings = {"storage_gb": 9, "daily_need_min": 9, "radios": ["X"], "gateways": ["Troll"]}
    await call("set_satellite_profile", imager | settings)
    await call("edit_gateway", troll | {"horizon": [[0, 5], [90, 12]]})
    emptied = dict.fromkeys(("storage_gb", "radios", "gateways"), "")
    assert await send_form("set_satellite_profile", imager, **emptied, unset="Daily need") is None
    assert await send_form("edit_gateway", troll, horizon="") is None
    scene = console.workbench.scene
    left = Profile(generation_mbps=2.5, from_preset=["generation_mbps", *EQUIPMENT], **EQUIPMENT)
    assert (scene.constellations[0].profile, scene.constellations[0].gateways) == (left, None)
    assert scene.gateways[1].horizon == ()
    assert console.chat.transcript.entries[-1].message == "Changed Troll: no horizon."
    assert (await send_form("edit_gateway", troll, mask_deg=""))["field"] == "mask_deg"
    for tool, subject in (("edit_gateway", troll), ("set_gateway_terms", troll)):
        await send_form(tool, subject)
        assert console.chat.transcript.entries[-1].message.startswith("Nothing changed")
    assert console.workbench.scene is scene


async def test_a_name_with_a_comma_is_one_name(console, send_form, open_form):
    for name in ("Kiruna, Sweden", 'The "Dish"; Parkes'):
        await console.workbench.call("add_gateway", {"name": name, "lat_deg": 1, "lon_deg": 2})
    ids = [each.id for each in console.workbench.scene.gateways[-2:]]
    shown = (await open_form("select", gateways=ids)).values["gateways"]
    for typed, wanted in ((shown, ids), ("Troll, kiruna, sweden", ["troll", ids[0]])):
        assert await send_form("select", gateways=typed) is None
        assert [each.id for each in console.workbench.view.selection] == wanted


@pytest.mark.parametrize(
    ("tool", "is_baseline"), [("add_gateway", "true"), ("gateway_outage", "false")]
)
async def test_a_form_adds_to_the_baseline_but_records_no_outage_as_real_unasked(
    console, screen, tool, is_baseline
):
    await console.start()
    await console.handle("open_form", {"tool": tool})
    assert Form(screen.latest["dialog"]).values["baseline"] == is_baseline
