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
