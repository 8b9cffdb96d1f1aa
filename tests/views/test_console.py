import asyncio

from subpoint.views.page import ACTIONS


async def test_events_keep_their_order_while_the_views_load(console, monkeypatch):
    handled, sent = [], []

    async def note(page, number):
        handled.append(number)

    monkeypatch.setitem(ACTIONS, "note", note)
    await console.start()
    while len(handled) < 3:
        sent.append(asyncio.ensure_future(console.handle("note", {"number": len(sent)})))
        await asyncio.sleep(0)
    await asyncio.gather(*sent)
    assert handled == list(range(len(sent)))


async def test_a_message_that_others_follow_says_how_it_ended(console):
    async def ending(text):
        return await console.handle("send_and_wait", {"text": text})

    await console.start()
    assert await ending("/gateway_outage Troll") is True
    assert len(console.workbench.scene.mutations) == 1
    assert await ending("/gateway_outage Atlantis") is False
    assert await ending("/no_such_tool") is None
    # The page has no model of its own here, so the turn fails.
    await console.handle("configure", {"provider": "in-page", "model": "absent"})
    assert await ending("hello") is False


async def test_the_palette_offers_no_tab_that_needs_more_than_its_name(console):
    for typed in ("pass", "sky", "shared"):
        assert "Go to this tab" not in await console.handle("search_palette", {"text": typed})
    assert 'href="#/settings"' in await console.handle("search_palette", {"text": "sett"})
