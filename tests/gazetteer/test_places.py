"""Places by name. Positions are those of any atlas, and areas are the published ones."""

import json

import numpy as np
import pytest

from language.grading import proposals_for
from rig import Rig, StillHost
from subpoint.analysis.coverage.cells import grid_over
from subpoint.core.errors import InputError, UnavailableError
from subpoint.formats.sites.region import read_region
from subpoint.gazetteer import PACKAGE


class OfflineHost(StillHost):
    async def require(self, *packages):
        if PACKAGE in packages:
            raise UnavailableError("Could not load the gazetteer.")


@pytest.mark.parametrize(
    ("text", "country", "lat_deg", "lon_deg"),
    [
        ("London", "United Kingdom", 51.5, -0.1),
        ("london, canada", "Canada", 43.0, -81.2),
        ("Portland ME", "United States", 43.7, -70.3),
        ("Washington, D.C.", "United States", 38.9, -77.0),
        ("tromso", "Norway", 69.7, 18.9),
        ("Saint Louis (Senegal)", "Senegal", 16.0, -16.5),
        ("Bengaluru", "India", 13.0, 77.6),
        ("Singapore", "Singapore", 1.3, 103.8),
        ("Lebanon", "Lebanon", 33.9, 35.9),
    ],
)
async def test_a_name_gives_its_place_first(rig, text, country, lat_deg, lon_deg):
    [first, *_] = (await rig.call("find_place", text=text))["places"]
    assert first["country"] == country
    assert (first["lat_deg"], first["lon_deg"]) == pytest.approx((lat_deg, lon_deg), abs=0.1)


async def test_a_misspelt_name_is_never_taken_for_the_nearest(rig):
    answer = await rig.call("find_place", text="Londn")
    assert answer["places"] == [] and "Nearest: London, United Kingdom" in answer["message"]


async def test_a_namesake_is_settled_in_the_open_and_the_call_holds_coordinates(rig):
    named = await rig.call("latency", places=["London", "Perth", "UK", "Singapore"], hours=0.1)
    typed = named["provenance"]["resolved"]["places"]
    assert typed == ["London 51.5072 -0.1275", "Perth 56.3958 -3.4333", "Singapore"]
    assert "London, United Kingdom; also Canada" in named["warnings"][0]
    report = await rig.call("create_report", title="Delays", results=[named["id"]])
    html = (await rig.call("export_report", report=report["id"]))["text"]
    verdict = await Rig(host=OfflineHost()).call("verify_report", text=html)
    assert (verdict["status"], verdict["differences"]) == ("identical", [])


@pytest.mark.parametrize(
    ("region", "area_km2"),
    [
        ("Brazil", 8_510_000),
        ("Russia", 17_100_000),
        ("Antarctica", 12_300_000),
        ("South Africa", 1_221_000),
        ("mainland France", 535_000),
        (["Spain", "Portugal"], 598_000),
    ],
)
async def test_a_country_has_its_area(rig, region, area_km2):
    given = {"hours": 0.01, "satellites": "Imager 1-01", "grid_deg": 3}
    answer = await rig.call("coverage", region=region, **given)
    outline = answer["provenance"]["resolved"]["region"]
    assert json.loads(outline)["type"] == "MultiPolygon"
    lat_deg = grid_over(read_region(outline), (-90, 90), 0.25, 2).lat_deg
    cell_km2 = (0.25 * 111.2) ** 2
    assert cell_km2 * np.cos(np.radians(lat_deg)).sum() == pytest.approx(area_km2, rel=0.03)


async def test_scattered_islands_get_cells_and_their_name(rig):
    answer = await rig.call("coverage", region="Fiji", hours=0.01, satellites="Imager 1-01")
    assert answer["summary"]["points"] >= 200 and "Fiji" in answer["message"]


async def test_passes_over_a_city_are_those_of_a_gateway_there(rig):
    over = await rig.call("find_passes", places=["Oslo"], hours=1)
    assert len(rig.workbench.scene.gateways) == 8
    added = await rig.call("add_gateway", name="Oslo", baseline=True)
    assert added["lat_deg"] == pytest.approx(59.91, abs=0.01) and "centre" in added["warnings"][0]
    assert (await rig.call("find_passes", gateways=["Oslo"], hours=1))["digest"] == over["digest"]


async def test_an_inner_analysis_takes_names_too(rig):
    arguments = {"places": "Lima, Peru", "hours": 0.1}
    answer = await rig.call("compare_scenarios", analysis="coverage", arguments=arguments)
    assert answer["provenance"]["resolved"]["arguments"]["places"][0].startswith("Lima -12.0")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("coverage", {"places": ["Norway"]}, "as the region"),
        ("coverage", {"places": "Paris, Mars"}, "No city"),
        ("coverage", {"region": "London"}, "is a city"),
        ("coverage", {"region": "Europe"}, "list its countries"),
        ("add_gateway", {"place": "Oslo", "lat_deg": 1, "lon_deg": 2}, "not both"),
        ("add_gateway", {"name": "Oslo", "lat_deg": 1}, "(?i)lon"),
        ("fly_camera", {"place": "Atlantis"}, "No city"),
    ],
)
async def test_a_name_of_the_wrong_kind_is_refused(rig, tool, arguments, cause):
    with pytest.raises(InputError, match=cause):
        await rig.call(tool, **arguments)


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        (
            "passes over Troll and Oslo",
            "find_passes",
            {"gateways": ["Troll"], "places": ["Oslo, Norway"]},
        ),
        (
            "london to new york latency",
            "latency",
            {"places": ["london", "New York, United States"]},
        ),
        ("latency from kiruna to Troll", "latency", {"places": ["Troll", "Kiruna, Sweden"]}),
        ("coverage of norway and the UK", "coverage", {"region": "Norway; United Kingdom"}),
        ("revisit over mainland France", "revisit", {"region": "mainland France"}),
        ("add a gateway in Nairobi", "add_gateway", {"place": "Nairobi, Kenya", "name": "Nairobi"}),
        (
            "move Troll to Perth, UK",
            "edit_gateway",
            {"gateway": "Troll", "place": "Perth, United Kingdom"},
        ),
        ("zoom to Brazil", "fly_camera", {"place": "Brazil"}),
        ("coordinates of Quito", "find_place", {"text": "Quito, Ecuador"}),
        (
            "best site to add: Kiruna or Nuuk",
            "site_gateways",
            {"text": "Kiruna, Sweden; Nuuk, Greenland"},
        ),
        ("save the scenario as Paris", "save_scenario", {"name": "Paris"}),
        ("Nice, show passes at Troll", "find_passes", {"gateways": ["Troll"]}),
    ],
)
async def test_plain_words_take_places(rig, text, tool, arguments):
    [best, *_] = await proposals_for(rig, text)
    assert best["calls"] == [{"tool": tool, "arguments": arguments}]


@pytest.mark.parametrize(
    "text",
    [
        "coverage of europe",
        "coverage of South America",
        "coverage of northern Norway",
        "coverage everywhere except China",
        "passes over London Heathrow",
        "passes over Norway",
        "take Oslo down",
    ],
)
async def test_plain_words_never_run_with_another_place(rig, text):
    assert await proposals_for(rig, text) == []


async def test_a_country_in_a_gateways_name_is_still_the_country(rig):
    await rig.call("add_gateway", name="Akita, Japan", lat_deg=39.7, lon_deg=140.1)
    [best, *_] = await proposals_for(rig, "coverage of Japan")
    assert best["calls"][0]["arguments"] == {"region": "Japan"}


async def test_without_the_gazetteer_all_else_works():
    rig = Rig(host=OfflineHost())
    assert await rig.call("latency", places=["Troll", "Lima -12 -77"], hours=0.1)
    assert await proposals_for(rig, "passes over Oslo") == []
    with pytest.raises(UnavailableError):
        await rig.call("coverage", region="Norway")


@pytest.mark.parametrize(
    "text",
    [
        "name,lat,lon\nLagos,6.5,3.4\nBuoy 3.5,31.2,-3",
        "Name\tLongitude\tLatitude\r\nLagos\t3,4\t6,5\r\nBuoy 3.5\t-3\t31,2\r\n",
        "name;lat;lon\nLagos;6,5;3,4\nBuoy 3.5;31,2;-3",
        'Lagos,6.5,3.4\n"Buoy 3.5";31.2;-3',
    ],
)
async def test_a_pasted_table_gives_a_place_for_each_row(rig, text):
    typed = ["Lagos 6.5 3.4", '"Buoy 3.5" 31.2 -3']
    expected = await rig.call("find_passes", places=typed, hours=12)
    rows = (await rig.call("read_table", result=expected["id"]))["rows"]
    assert {row["gateway"] for row in rows} == {"Lagos", "Buoy 3.5"}
    for places in (text, [text]):
        assert (await rig.call("find_passes", places=places, hours=12))["digest"] == expected[
            "digest"
        ]


@pytest.mark.parametrize("text", ["Lagos 6.5 3.4 Abuja 9.1 7.5", "Lagos 6.5 3.4 120"])
async def test_a_place_with_further_numbers_is_refused(rig, text):
    with pytest.raises(InputError, match="latitude and longitude"):
        await rig.call("find_passes", places=text)
