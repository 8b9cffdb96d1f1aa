from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.grading import furnished, labelled, misread, proposals_for
from rig import Rig
from subpoint.core.progress import finish
from subpoint.language.proposals import propose
from subpoint.tools.caller import Caller
from subpoint.tools.registry import TOOLS

HERE = Path(__file__).parent
FRAGMENTS = [
    *[
        "Troll",
        "Imager",
        "Polar 1-1",
        "down",
        "passes",
        "set clock",
        "mask",
        "sweep",
        "add antenna",
    ],
    *[
        "tonight",
        "31 February",
        "9999-99-99",
        "24:00",
        "99:99",
        "0300-0700Z",
        "until",
        "in 9999999 days",
    ],
    *[
        "1e999",
        "-5",
        "0 to 0",
        "5%",
        "10/0/3",
        "91 N 400 E",
        "for 0 h",
        '"',
        "called",
        ",",
        "and",
        "\0",
        "²",
    ],
]


@pytest.mark.native
async def test_the_requests_that_it_was_tuned_on_are_read_and_nothing_changes():
    rig = await furnished()
    before = rig.workbench.scene, rig.workbench.view, await rig.store.scan("")
    cases = labelled(HERE / "requests_tuned.txt")
    wrong = await misread(rig, cases)
    assert len(wrong) <= 0.03 * len(cases), wrong
    assert not [line for line in wrong if line.startswith("Svalbard is down")]
    assert (rig.workbench.scene, rig.workbench.view, await rig.store.scan("")) == before


@pytest.mark.native
async def test_most_of_the_requests_that_were_set_aside_are_read():
    cases = labelled(HERE / "requests_set_aside.txt")
    # The count alone: whoever tunes the reader must not learn which ones fail.
    wrong = len(await misread(await furnished(), cases))
    assert wrong <= 0.15 * len(cases)


@pytest.mark.native
async def test_each_tools_example_is_read_as_that_tool():
    workbench = (await furnished()).workbench
    wrong = []
    for tool in TOOLS.values():
        for example in tool.examples:
            found = await propose(workbench.context(Caller()), example)
            if [call.tool for best in found[:1] for call in best.calls] != [tool]:
                wrong.append((example, [best.sentence for best in found[:1]]))
    assert wrong == []


async def test_it_says_how_it_read_a_time_and_a_name(rig):
    [best, *_] = await proposals_for(rig, "svalbrd is down tonight: what do we lose?")
    assert best["readings"] == ["svalbrd: Svalbard", "tonight: 18:00 to 06:00 UTC, from 2026-07-24"]


async def test_an_upper_limit_is_not_taken_for_a_lower_one(rig):
    assert await proposals_for(rig, "passes over Troll below 20 degrees") == []
    [best, *_] = await proposals_for(rig, "passes over Troll, ignore those below 20 degrees")
    assert best["calls"][0]["arguments"]["min_peak_deg"] == 20


async def test_a_name_that_the_scene_lacks_is_never_passed_over(rig):
    answer = await rig.call("interpret", text="next pass over Atlantis")
    assert answer["proposals"] == []
    assert "“Atlantis”" in answer["incomplete"][0]["problems"][0]


@pytest.mark.native
async def test_a_whole_catalogues_names_are_not_found_in_ordinary_words(rig, shared_data):
    await rig.call(
        "import_elements", text=(shared_data / "elements/active-2026-07-24.tle").read_text()
    )
    for text, satellites in (
        ("does the link close at Troll", None),
        ("next pass over troll", None),
        ("when is the ISS in shadow", ["25544"]),
        ("passes of starlink-1008 tonight", ["44714"]),
    ):
        [best, *_] = await proposals_for(rig, text)
        assert best["calls"][-1]["arguments"].get("satellites") == satellites, text
    assert await proposals_for(rig, "passes for STARLINK") == []


async def test_the_window_reaches_an_outage_that_is_days_away(rig):
    [best, *_] = await proposals_for(rig, "Troll is down on Tuesday, how many passes do we lose?")
    for call in best["calls"]:
        answer = await rig.call(call["tool"], **call["arguments"])
    assert answer["summary"]["passes_lost"] > 1000


async def test_the_next_pass_is_answered_in_the_first_sentence(rig):
    [best, *_] = await proposals_for(rig, "when is the next pass of Imager 1-1 over Troll?")
    answer = await rig.call(best["calls"][0]["tool"], **best["calls"][0]["arguments"])
    first = next(row for row in answer["tables"]["passes"]["rows"] if not row["cut_start"])
    assert answer["message"].startswith(
        f"The next pass is Imager 1-01 over Troll: AOS {first['aos'][:16].replace('T', ' ')}"
    )


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=8).map(" ".join))
def test_any_text_gives_calls_that_their_tools_take(text):
    workbench = Rig().workbench
    for proposal in finish(propose(workbench.context(Caller()), text)):
        for call in [] if proposal.problems else proposal.calls:
            assert call.tool.parse(call.arguments, clock=workbench.clock)


@pytest.mark.native
async def test_a_request_is_never_run_with_another_meaning():
    rig = await furnished()
    for text, cause in {
        "Svalbard is down at 03:00 IST for 2 hours": "“IST” names several time zones",
        "Svalbard is down from 03:00 UTC to 09:00 CEST": "in one time zone",
        "passes over Troll at 8am local time": "No local time zone is set",
        "go to 14:00 Atlantis time": "no time zone “Atlantis”",
        "take down all gateways except Troll": "cannot leave “Troll” out",
        "coverage of Europe": "“Europe” is not in the scene",
        "fail 3 random satellites": "takes nothing like “3”",
    }.items():
        reading = await rig.call("interpret", text=text)
        assert reading["proposals"] == [], text
        assert cause in reading["incomplete"][0]["problems"][0], text
    reading = await rig.call("interpret", text="passes at all sites but Troll and Awarua")
    [call] = reading["proposals"][0]["calls"]
    names = {gateway.name for gateway in rig.workbench.scene.gateways}
    assert set(call["arguments"]["gateways"]) == names - {"Troll", "Awarua"}


@pytest.mark.parametrize(
    "text",
    ["cancel the Troll outage", "Troll is no longer down", "Troll is back", "Troll is up again"],
)
async def test_the_end_of_an_outage_is_never_read_as_its_start(rig, text):
    assert await proposals_for(rig, text) == []
    await rig.call("gateway_outage", gateway="Troll")
    [best, *_] = await proposals_for(rig, text)
    assert best["calls"] == [{"tool": "remove_what_if", "arguments": {"id": "w1"}}]


async def test_what_is_still_so_is_not_added_again(rig):
    for gateway in ("Troll", "Awarua"):
        await rig.call("gateway_outage", gateway=gateway)
    [first, *_] = (await rig.call("interpret", text="Troll is up, Awarua stays down"))["proposals"]
    assert first["calls"] == [{"tool": "remove_what_if", "arguments": {"id": "w1"}}]
    [first, *_] = (await rig.call("interpret", text="Wallops is still down"))["proposals"]
    assert [call["tool"] for call in first["calls"]] == ["gateway_outage"]


@pytest.mark.parametrize(
    ("text", "tools"),
    [
        ("Svalbard is down tonight: how much data do we lose?", "outage_impact"),
        ("Svalbard is down, what is the data budget?", "gateway_outage data_budget"),
        ("with Troll down, how much data can we downlink?", "gateway_outage data_budget"),
        ("Troll down, how much data?", "gateway_outage data_budget"),
        ("if we lose Troll, how much data do we deliver?", "gateway_outage data_delivery"),
        ("data delivery when Troll is down", "gateway_outage data_delivery"),
        ("Troll goes down tomorrow, what about the gaps?", "gateway_outage gaps_and_use"),
        ("Troll is offline, how resilient are we?", "gateway_outage resilience"),
        ("Imager 1-01 is down, how much data do we downlink?", "satellite_outage data_budget"),
        ("Troll isn't working, how much data do we deliver?", "gateway_outage data_delivery"),
        ("Troll has an outage, how much data?", "gateway_outage data_budget"),
        ("Troll loses an antenna, how much data do we deliver?", "antenna_outage data_delivery"),
        ("Troll is at half capacity, what is the data budget?", "reduce_capacity data_budget"),
        ("plan contacts because Svalbard is down", "gateway_outage plan_contacts"),
        ("we lost Troll, how much data?", "gateway_outage data_budget"),
        ("what are the gaps with Troll down?", "gateway_outage gaps_and_use"),
        ("Troll runs at 50%, what is the data budget?", "reduce_capacity data_budget"),
        ("data budget with Troll at 50%", "reduce_capacity data_budget"),
        ("Imager 1-01 burns 2 m/s, show the passes", "add_burn find_passes"),
        ("link at Troll is down", "gateway_outage"),
        ("data budget at Troll at 99%", "data_budget"),
        ("passes over Troll, it is for the customer", "find_passes"),
        ("how much data can we get down at Troll?", "data_budget"),
        ("find when Imager 1-01 is in view of Troll", "find_passes"),
        ("passes over Troll down to 5 degrees", "find_passes"),
    ],
)
async def test_what_is_said_to_be_down_is_never_analysed_as_if_it_were_up(rig, text, tools):
    [best, *_] = await proposals_for(rig, text)
    assert [call["tool"] for call in best["calls"]] == tools.split()


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("what do we lose if the X band at Troll is down tonight?", "band"),
        ("we lose Troll's S-band for 2 hours", "band"),
        ("Troll's uplink is down", "uplink"),
        ("Imager 1-01's X band transmitter is down", "transmitter"),
        ("Imager 1-01 camera is broken", "camera"),
    ],
)
async def test_the_failure_of_a_part_is_not_taken_for_that_of_the_whole(rig, text, part):
    answer = await rig.call("interpret", text=text)
    assert answer["proposals"] == [] and f"not its {part} alone" in answer["message"]


async def test_a_gateway_may_be_named_after_a_part(rig):
    await rig.call("add_gateway", name="Goonhilly Uplink", lat_deg=50, lon_deg=-5)
    [best, *_] = await proposals_for(rig, "Goonhilly Uplink is down")
    assert best["calls"][0]["arguments"] == {"gateway": "Goonhilly Uplink"}


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Svalbard is snowed in, what are the gaps?", "snowed"),
        ("Troll is being repaired next week, what are the gaps?", "repaired"),
        ("if Troll's rate is halved, how much data do we deliver?", "halved"),
        ("Troll's price doubles, plan for least cost", "doubles"),
        ("plan contacts, Svalbard is flooded", "flooded"),
        ("Svalbard is flooded so plan contacts", "flooded"),
        ("how much data, given that Troll is iced up?", "iced"),
        ("no Troll tomorrow, what are the gaps?", "no"),
        ("Svalbard only works 6 hours a day, plan contacts", "works"),
        ("passes over Troll, it is down", "down"),
        ("passes at the new gateway", "new"),
        ("link budget at Troll, it is raining", "raining"),
    ],
)
async def test_a_change_that_is_told_beside_a_question_is_not_passed_over(rig, text, word):
    answer = await rig.call("interpret", text=text)
    assert answer["proposals"] == [] and f"“{word}”" in answer["incomplete"][0]["problems"][0]


@pytest.mark.parametrize("words", ["don't use", "we can't use", "do not count", "without"])
async def test_a_gateway_that_is_not_to_be_used_is_left_out(rig, words):
    [best, *_] = await proposals_for(rig, f"{words} Troll, what are the gaps?")
    others = {gateway.name for gateway in rig.workbench.scene.gateways} - {"Troll"}
    assert set(best["calls"][0]["arguments"]["gateways"]) == others


async def test_an_outage_is_not_supposed_for_one_analysis_and_forgotten_by_the_next(rig):
    for found in await proposals_for(rig, "assume Troll fails and give me the data budget"):
        assert [call["tool"] for call in found["calls"]] != ["outage_impact", "data_budget"]


async def test_an_aside_does_not_take_the_place_of_the_analysis_that_is_asked_for(rig):
    for text in ("Troll is our new site, show its passes", "passes at the new gateway Troll"):
        [best, *_] = await proposals_for(rig, text)
        assert best["calls"] == [{"tool": "find_passes", "arguments": {"gateways": ["Troll"]}}]
    answer = await rig.call("interpret", text="passes over Troll, it is raining there")
    assert answer["proposals"] == [] and answer["nearest"][0] == "find_passes"


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("how long is Imager 1-01 in shadow?", "find_eclipses"),
        ("how long can Troll see Polar 1-01?", "find_passes"),
        ("is Imager 1-01 in shadow?", "describe_scene"),
    ],
)
async def test_how_long_a_state_lasts_is_not_answered_by_whether_it_holds_now(rig, text, tool):
    [best, *_] = await proposals_for(rig, text)
    assert [call["tool"] for call in best["calls"]] == [tool]


async def test_a_percentage_that_is_no_availability_is_not_taken_for_the_overhead(rig):
    assert await proposals_for(rig, "data budget at 50%") == []
    [best, *_] = await proposals_for(rig, "data budget with 15% overhead")
    assert best["calls"][0]["arguments"] == {"overhead_percent": 15}


@pytest.mark.parametrize("top_km", [700, 800])
async def test_a_range_with_no_step_is_cut_into_round_values(rig, top_km):
    [best, *_] = await proposals_for(rig, f"sweep altitude from 400 to {top_km} km")
    assert best["calls"][0]["arguments"] == {"altitudes_km": [*range(400, top_km + 1, 100)]}
