from html.parser import HTMLParser

import pytest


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

    async def sent(tool, **typed):
        values = (await open_form(tool)).values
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
        assert not [f.name for f in tool.fields if "_" in f.name and f.name in words], tool.name


async def test_a_refusal_uses_the_forms_label_and_names_the_field(send_form):
    refusal = await send_form("add_gateway", name="Kiruna", lat_deg="167", lon_deg="21")
    assert refusal["field"] == "lat_deg"
    assert refusal["message"].startswith("Latitude (°): ")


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
