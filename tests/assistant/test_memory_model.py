"""Rules 1 to 5, read from what was really sent."""

import json

import pytest

from rig import ISS
from scripted.model import Say, apart, history_bytes, pieces_of, results_of, snapshot_of, use
from subpoint.assistant.attachments import attach
from subpoint.core.errors import LimitError
from subpoint.scene.view import Subject

SVALBARD = Subject(kind="gateway", id="svalbard")
PNG = b"\x89PNG\r\n\x1a\n" + b"pixels" * 100


def said_by_user(request):
    return [text for kind, text in pieces_of(request)[:-1] if kind == "user"]


async def test_old_turns_go_whole_and_the_model_is_told(any_chat, model):
    for number in range(8):
        model.script += [use("list_scenario"), f"answer {number}"]
        await any_chat.ask(f"question {number} " + "é🛰" * 15_000)
    notice, *kept = said_by_user(model.requests[-1])
    assert "3 earlier turns dropped" in notice
    assert [text[:10] for text in kept] == [f"question {n}" for n in range(3, 8)]
    assert 450_000 < max(map(history_bytes, model.requests)) <= 500_000
    assert any_chat.meter.first_turn == 3


async def test_a_message_that_is_over_by_itself_survives_and_sees_its_results(any_chat, model):
    await any_chat.ask("earlier")
    model.script = [use("list_scenario")]
    await any_chat.ask("x" * 600_000)
    assert said_by_user(model.requests[-1])[1:] == ["x" * 600_000]
    assert results_of(model.requests[-1]) == [{"message": "0 what-ifs active."}]


async def test_a_message_past_the_limit_is_refused_and_keeps_its_pins(chat, model):
    chat.pin(SVALBARD)
    with pytest.raises(LimitError, match="2 MB"):
        await chat.ask("é" * 1_000_001)
    assert (chat.pins, model.requests) == ([SVALBARD], [])


async def test_a_turn_that_outgrows_the_budget_sheds_old_results_and_leaves_their_ids(chat, model):
    model.script = [use("find_passes", hours=1)] * 3
    await chat.ask("x" * 489_000)
    first, *_, last = results_of(model.requests[-1])
    assert "dropped" in first["shed"]
    assert first["id"] == results_of(model.requests[1])[0]["id"]
    assert last["summary"]["passes"] > 0
    assert history_bytes(model.requests[-1]) <= 500_000


async def test_attachments_ride_on_every_round_of_one_turn_only(any_chat, model, rig):
    for name, data in (("sky.png", PNG), ("plan.pdf", b"%PDF-1.7 "), ("memo.txt", b"mind the ice")):
        any_chat.attachments = await attach(rig.host, any_chat.attachments, name, data)
    model.script = [use("list_scenario")]
    await any_chat.ask("look")
    await any_chat.ask("and now?")
    files = [sum(kind == "file" for kind, _ in pieces_of(each)) for each in model.requests]
    assert files == [2, 2, 0]
    assert [b"mind the ice" in each for each in model.raw_requests] == [True, True, False]
    assert "sky.png" in said_by_user(model.requests[-1])[0]


async def test_a_data_file_reaches_the_import_by_name(chat, model, rig):
    text = "\n" * 500 + ISS
    chat.attachments = await attach(rig.host, [], "iss.tle", ("Bulletin" + text).encode())
    model.script = [use("import_elements", attachment="iss.tle", constellation="Stations")]
    await chat.ask("import this")
    assert 25544 in rig.workbench.scene.system.fleet.index_of
    assert b"26204.83049110" not in model.raw_requests[-1]


async def test_a_sixth_attachment_is_refused(rig):
    held = []
    for number in range(5):
        held = await attach(rig.host, held, f"{number}.png", PNG)
    with pytest.raises(LimitError, match="5 attachments"):
        await attach(rig.host, held, "more.png", PNG)


async def test_each_request_ends_with_its_one_fresh_snapshot(any_chat, model):
    model.script = [
        use("set_clock", time="2026-08-01 03:00"),
        use("gateway_outage", gateway="Troll"),
    ]
    await any_chat.ask("go")
    await any_chat.ask("again")
    for raw, request in zip(model.raw_requests, model.requests, strict=True):
        assert raw.count(b"<scene_snapshot>") == 1
        assert pieces_of(request)[-1][0] == "user"
    first, second, third, _ = map(snapshot_of, model.requests)
    assert first["clock"]["time"] == "2026-07-24T12:00:00Z"
    assert second["clock"] == {"time": "2026-08-01T03:00:00Z", "playing": False}
    assert (second["metrics"]["gateways_down"], third["metrics"]["gateways_down"]) == (0, 1)
    assert third["what_ifs"] == ["w1: Troll is down at all times"]


async def test_all_before_the_snapshot_comes_again_unchanged_for_caches(chat, model):
    model.script = [use("set_clock", time="+1h")]
    await chat.ask("go")
    first, second = model.requests
    assert apart(second)[:2] == apart(first)[:2]
    assert second["tools"] == first["tools"]


async def test_a_snapshot_stays_under_16_kb_and_says_what_it_summarised(chat, model, rig):
    rows = "".join(f"{'駅' * 70}{n},{n % 80},{n % 170}\n" for n in range(300))
    await rig.call("import_gateways", text="name,lat,lon\n" + rows)
    for gateway in rig.workbench.scene.gateways[:120]:
        await rig.call("gateway_outage", gateway=gateway.id)
    for gateway in rig.workbench.scene.gateways[120:160]:
        chat.pin(Subject(kind="gateway", id=gateway.id))
    await chat.ask("well?")
    closing = json.dumps(apart(model.requests[0])[-1], ensure_ascii=False)
    assert len(closing.encode()) < 16_000
    assert "left out for room" in closing
    assert "of 308 gateways" in str(snapshot_of(model.requests[0])["summarised"])
    assert closing.count("next_contacts") <= 10


async def test_pins_scope_one_turn_and_never_enter_history(any_chat, model):
    any_chat.pin(SVALBARD)
    model.script = [use("find_passes", hours=1), use("find_passes", hours=1, gateways=[])]
    await any_chat.ask("passes here")
    assert (any_chat.pins, any_chat.last_pins) == ([], [SVALBARD])
    await any_chat.ask("and now?")
    assert [b"next_contacts" in each for each in model.raw_requests] == [True, True, True, False]
    pinned, everywhere = results_of(model.requests[-1])
    assert pinned["inputs"]["gateways"] == "1: Svalbard"
    assert everywhere["inputs"]["gateways"].startswith("8: ")


async def test_a_new_visit_names_no_saved_work_until_it_is_opened(rig, connect, model):
    result = await rig.call("find_passes", hours=1)
    await rig.call("save_scenario", name="Zebra drill")
    await rig.call("create_report", title="Quokka report", results=[result["id"]])
    visit = rig.next_visit()
    chat = connect(visit.workbench)
    await chat.ask("hello")
    assert not any(word in model.raw_requests[0] for word in (b"Zebra", b"Quokka", b"res-"))
    await visit.call("load_scenario", name="zebra drill")
    await chat.ask("hello")
    assert snapshot_of(model.requests[1])["open"] == {"scenario": "Zebra drill"}


async def test_a_result_reaches_the_model_in_at_most_8_kb(chat, model):
    model.script = [
        use("find_passes", hours=3),
        lambda request: use("read_table", result=results_of(request)[0]["id"], limit=500),
    ]
    await chat.ask("all of it")
    texts = [text for kind, text in pieces_of(model.requests[-1]) if kind == "result"]
    assert max(len(json.dumps(text, ensure_ascii=False).encode()) for text in texts) <= 8_000
    assert "left out for room" in texts[1]


async def test_a_new_chat_forgets_the_conversation_and_keeps_the_scene(chat, model, rig):
    model.script = [Say("Taking it down.", [("gateway_outage", {"gateway": "Troll"})])]
    await chat.ask("a secret plan")
    await chat.clear()
    await chat.ask("hello")
    assert said_by_user(model.requests[-1]) == ["hello"]
    assert len(rig.workbench.scene.mutations) == 1


async def test_the_meter_follows_the_context_and_shows_when_it_is_full(connect):
    chat = connect(context_tokens=8192)
    assert (chat.current_meter.budget_bytes < 30_000, chat.current_meter.is_full) == (True, False)
    await chat.ask("x" * 30_000)
    assert chat.current_meter.is_full


async def test_a_pin_does_not_fill_in_for_an_all_that_the_model_left_out(chat, model, rig):
    chat.pin(Subject.gateway(rig.workbench.scene, "Troll"))
    model.script = [use("find_passes", hours=0.5)]
    await chat.ask("passes over all gateways")
    assert results_of(model.requests[-1])[0]["inputs"]["gateways"].startswith("8: ")
