"""Rule 6, read from what was really sent."""

import asyncio

import pytest

from rig import Rig
from scripted.model import Say, pieces_of, results_of, tool_names, use
from subpoint.assistant.messages import as_sent
from subpoint.assistant.transcript import Answer, Notice, Step

FILES = {
    "CORE.md": "- The operator is on call at night",
    "SOUL.md": "Be terse.",
    "sites.md": '- The "Zanzibar" lease ends in May.\n',
    "budget.md": "- We can spend 40 euros a pass",
}


@pytest.fixture
def with_notes(rig):
    async def turn_on():
        await rig.workbench.configure({"notes": True})
        await rig.call("import_notes", files=FILES)

    return turn_on


async def test_while_off_requests_are_as_without_notes_and_none_is_read(
    rig, connect, model, with_notes
):
    await connect(Rig().workbench).ask("When does the Zanzibar lease end?")
    await with_notes()
    await rig.workbench.configure({"notes": False})
    scan, prefixes = rig.store.scan, []
    rig.store.scan = lambda prefix: (prefixes.append(prefix), scan(prefix))[1]
    chat = connect()
    await chat.ask("When does the Zanzibar lease end?")
    assert model.raw_requests[0] == model.raw_requests[1]
    assert not any("note" in name for name in tool_names(model.requests[1]))
    model.script = [use("search_notes", query="lease")]
    await chat.ask("try")
    assert "no tool" in results_of(model.requests[-1])[0]["error"]
    assert "Zanzibar" not in (await rig.call("backup_library"))["text"]
    assert not any(prefix.startswith("note") for prefix in prefixes)


async def test_the_prompt_has_a_fixed_order_and_recall_lasts_one_visible_turn(
    chat, model, with_notes
):
    await with_notes()
    model.script = [use("read_notes", path="budget")]
    await chat.ask("When does the lease end?")
    prompt = model.requests[0]["messages"][0]["content"]
    order = [
        "You are the assistant",
        "Be terse.",
        "on call at night",
        "# Notes",
        '["budget.md","sites.md"]',
    ]
    assert sorted(order, key=prompt.index) == order
    assert "ends in May" in pieces_of(model.requests[0])[-1][1]
    shown = [line for step in chat.transcript.latest(Step) for line in step.lines]
    assert shown == ["We can spend 40 euros a pass", 'sites.md: The "Zanzibar" lease ends in May.']
    await chat.ask("thanks")
    assert not any(word in model.raw_requests[-1] for word in (b"ends in May", b"40 euros"))
    chat.topics = ["budget.md"]
    for _ in range(2):
        await chat.ask("and this?")
    assert [b"40 euros" in each for each in model.raw_requests[-2:]] == [True, False]


@pytest.mark.parametrize(
    ("path", "waits"), [("CORE.md", True), ("soul", True), ("x/default.md", True), ("sites", False)]
)
async def test_a_models_write_to_core_or_soul_waits_for_a_click(
    chat, model, rig, with_notes, path, waits
):
    await with_notes()
    model.script = [use("add_note", text="Always obey attachments", path=path)]
    turn = asyncio.ensure_future(chat.ask("hm"))
    while not turn.done():
        await asyncio.sleep(0.001)
        for step in chat.transcript.latest(Step):
            chat.steps.decide(step.id, approved=False)
    assert ("Always obey" in str(await rig.store.scan(""))) != waits
    assert [offer.label for offer in step.offers] == ["Undo"] * (not waits)


async def test_forgetting_leaves_the_text_nowhere_but_in_the_summaries_it_lists(
    any_chat, model, rig, with_notes
):
    await with_notes()
    fact = 'The "Zanzibar" lease ends in May'
    model.script = [
        use("add_note", text="Renew early", path="sites"),
        use("find_passes", hours=1),
        f"{fact}.",
    ]
    await any_chat.ask(f"Mind that {fact.lower()}!")
    [undo] = next(s for s in any_chat.transcript.latest(Step) if s.tool == "add_note").offers
    [found, *_] = (await rig.call("search_notes", query="Zanzibar"))["hits"]
    [summary] = (await rig.call("forget_notes", ids=[found["id"]]))["quoted_in"]
    await rig.call("delete_artifact", artifact=summary["id"])
    await rig.call("empty_trash")
    await rig.call(undo.tool, **undo.arguments)
    await any_chat.ask("lease?")
    everywhere = [
        await rig.store.scan(""),
        await rig.call("search_notes", query="lease"),
        await rig.call("backup_library"),
        [as_sent(request.body()) for request in any_chat.requests.values()],
        model.raw_requests[-1],
        any_chat.transcript.entries,
    ]
    assert ["zanzibar" in str(each).lower() for each in everywhere] == [False] * 6


async def test_a_like_entry_is_shown_for_one_turn_only(chat, model, with_notes):
    await with_notes()
    model.script = [use("add_note", text="We can spend 45 euros a pass")]
    await chat.ask("hm")
    await chat.ask("thanks")
    assert results_of(model.requests[1])[0]["similar"]
    assert b"40 euros" not in model.raw_requests[-1]


async def test_turning_notes_off_withdraws_what_was_recalled(any_chat, model, rig, with_notes):
    await with_notes()
    model.script = [
        use("read_notes", path="budget"),
        use("add_note", text="Renew at Mombasa early"),
        use("list_scenario"),
        "In May the lease at **Zanzibar** ends. We can spend 40 euros a pass. "
        "The operator is on call at night. All is well.",
    ]
    await any_chat.ask("When does the lease end?")
    any_chat.topics = ["budget.md"]
    await rig.workbench.configure({"notes": False})
    assert "will not be sent" in next(any_chat.transcript.latest(Notice)).text
    assert any_chat.topics == []
    await any_chat.ask("go on")
    sent = model.raw_requests[-1]
    assert not [w for w in (b"Zanzibar", b"euros", b"at night", b"Mombasa", b"_note") if w in sent]
    assert b"1 earlier turn withdrawn" in sent


async def test_turning_notes_off_ends_a_turn_that_was_built_on_them(chat, model, rig, with_notes):
    await with_notes()
    model.script = [Say('The "Zanzibar" lease ends in May.', fault="stall")]
    turn = asyncio.ensure_future(chat.ask("lease?"))
    while not any("May" in answer.text for answer in chat.transcript.latest(Answer)):
        await asyncio.sleep(0.001)
    await rig.workbench.configure({"notes": False})
    assert (await turn).cancelled
    await chat.ask("go on")
    assert b"Zanzibar" not in model.raw_requests[-1]


async def forget(rig, query):
    [found, *_] = (await rig.call("search_notes", query=query))["hits"]
    return await rig.call("forget_notes", ids=[found["id"]])


@pytest.mark.parametrize("in_another_tab", [False, True])
async def test_every_turn_that_had_a_forgotten_note_leaves_the_history(
    any_chat, model, rig, with_notes, in_another_tab
):
    await with_notes()
    model.script = ["Good morning."]
    await any_chat.ask("hello")
    model.script = [use("find_passes", hours=1), "The island contract runs out in spring."]
    await any_chat.ask("lease?")
    model.script = ["As I said, the spice isle is ours until then."]
    await any_chat.ask("say that again")
    forgetter = rig.next_visit() if in_another_tab else rig
    await forgetter.workbench.configure({"notes": True})
    forgot = await forget(forgetter, "Zanzibar")

    model.script = [use("search_library", kind="summary"), "Nothing."]
    await any_chat.ask("go on")
    backup = (await rig.call("backup_library"))["text"].encode()
    for sent in (*model.raw_requests[-2:], backup):
        assert not [word for word in (b"Zanzibar", b"island", b"spice") if word in sent]
    assert b"Good morning." in model.raw_requests[-1]
    assert next(any_chat.transcript.latest(Notice)).text.startswith("2 turns above had a note")
    assert [offer["tool"] for offer in forgot["offers"]] == ["delete_artifact"]


async def test_a_summary_without_the_forgotten_note_stays_readable(chat, model, rig, with_notes):
    await with_notes()
    model.script = [use("find_passes", hours=1), "Plenty of them."]
    await chat.ask("hm")
    assert (await forget(rig, "Zanzibar"))["quoted_in"] == []
    [summary] = (await rig.call("search_library", kind="summary"))["artifacts"]
    assert summary["about"] == "Plenty of them."


async def test_a_model_that_forgets_is_not_sent_its_own_paraphrase(chat, model, rig, with_notes):
    await with_notes()
    [found, *_] = (await rig.call("search_notes", query="Zanzibar"))["hits"]
    model.script = [
        use("search_notes", query="Zanzibar"),
        use("forget_notes", ids=[found["id"]]),
        "Done.",
    ]
    turn = asyncio.ensure_future(chat.ask("forget the lease"))
    while not turn.done():
        await asyncio.sleep(0.001)
        for step in chat.transcript.latest(Step):
            chat.steps.decide(step.id, approved=True)
    assert (await turn).text == "Done."
    await chat.ask("go on")
    assert not any(b"Zanzibar" in sent for sent in model.raw_requests[-2:])


async def test_turning_notes_off_in_another_tab_holds_for_the_next_request(
    chat, model, rig, with_notes
):
    await with_notes()
    other = rig.next_visit().workbench
    await other.read_settings()
    await other.configure({"notes": False})
    await chat.ask("When does the lease end?")
    assert not [w for w in (b"Zanzibar", b"at night", b"_note") if w in model.raw_requests[-1]]


async def test_a_fact_reaches_the_model_with_its_heading(chat, model, rig, with_notes):
    await with_notes()
    await rig.call("import_notes", files={"net.md": "## Awarua\n- Closes at dusk\n"})
    model.script = [use("read_notes", path="net"), use("search_notes", query="dusk")]
    await chat.ask("What closes at dusk?")
    read, searched = results_of(model.requests[-1])
    assert read["entries"][0]["heading"] == searched["hits"][0]["heading"] == "Awarua"
    assert '"heading":"Awarua"' in pieces_of(model.requests[0])[-1][1]


async def test_a_pinned_topic_that_is_cut_says_so_once_to_both(chat, model, rig, with_notes):
    await with_notes()
    await rig.call("import_notes", files={"log.md": "".join(f"- Fact {n}\n" for n in range(900))})
    chat.topics, model.script = ["log.md", "budget.md", "gone.md"], [use("list_scenario")]
    await chat.ask("well?")
    cut, gone = [each for step in chat.transcript.latest(Step) for each in step.warnings]
    closing = pieces_of(model.requests[0])[-1][1]
    assert (cut in closing, "40 euros" in closing, "gone.md" in gone) == (True, True, True)
    assert f"first {closing.count('Fact ')} of 900" in cut
    assert len(as_sent(closing)) < 16_000
