import pytest

from browser.driver import Rejected
from browser.platform.parts import Parts

OPEN = """
    from subpoint.browser.bridge import notify
    from subpoint.browser.store import open_store
    global store
    store = await open_store(lambda: notify("hear", "changed"))
    return store.durable
"""


def with_store(tab):
    assert tab.start().python(OPEN) is True
    return tab


def test_it_behaves_as_the_memory_store_outlives_the_browser_and_serves_two_tabs(parts):
    seen = with_store(parts).python("""
        import random
        from subpoint.library.store import ConflictError, MemoryStore

        async def exercise(store):
            dice, seen = random.Random(1), []
            keys = ["a", "a/1", "a/é", "a/\\uffff", "a/🛰", "a0", "b/1"]
            for step in range(60):
                texts = [None, "", f"{step} \\0 🛰"]
                writes = {key: dice.choice(texts) for key in dice.sample(keys, 2)}
                (row,) = await store.get([key := dice.choice(keys)])
                try:
                    await store.commit(writes, {key: dice.choice([0, row.revision if row else 1])})
                except ConflictError:
                    seen.append("conflict")
                seen.append([await store.get(keys), await store.scan("a/"), await store.keys("")])
            return seen

        return [await exercise(store), await exercise(MemoryStore())]
    """)
    assert seen[0] == seen[1]
    assert "conflict" in seen[0]
    before = parts.python("return await store.scan('')")
    parts.profile.restart()
    again = with_store(Parts(parts.profile).open())
    assert again.python("return await store.scan('')") == before
    assert before
    two_tabs_lose_no_write_and_hear_of_each_other(again)


def two_tabs_lose_no_write_and_hear_of_each_other(parts):
    tabs = [parts, with_store(Parts(parts.profile).open())]
    parts.python("await store.commit({'count': '0'})")
    tabs[1].page.wait_for_function("() => heard.includes('changed')")
    assert parts.page.evaluate("heard") == []
    count = """
from subpoint.library.store import ConflictError
added = 0
while added < 50:
    (row,) = await store.get(["count"])
    try:
        await store.commit({"count": str(int(row.text) + 1)}, {"count": row.revision})
        added += 1
    except ConflictError:
        pass
"""
    for tab in tabs:
        tab.page.evaluate("(code) => { window.work = python.request('run', {code}); }", count)
    for tab in tabs:
        tab.wait_for("() => window.work")
    assert parts.python("return (await store.get(['count']))[0].text") == "100"


def test_a_full_disk_saves_nothing_and_a_newer_version_is_not_taken_as_empty(parts):
    origin = parts.page.evaluate("location.origin")
    devtools = parts.profile.context.new_cdp_session(parts.page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1_000_000})
    with_store(parts).python("await store.commit({'kept': 'old'})")
    with pytest.raises(Rejected, match="storage for Subpoint is full"):
        parts.python(
            "import os; await store.commit({'kept': 'new', 'big': os.urandom(2**22).hex()})"
        )
    assert parts.python("return await store.scan('')") == [["kept", 1, "old"]]

    # A newer version can upgrade the database while this one has it open.
    parts.wait_for("""() => new Promise((resolve) => {
        indexedDB.open("subpoint", 2).onsuccess = () => resolve();
    })""")
    with pytest.raises(Rejected, match="newer Subpoint"):
        parts.python("await store.scan('')")
    assert parts.python(OPEN) is True
    with pytest.raises(Rejected, match="newer Subpoint"):
        parts.python("await store.commit({'a': 'b'})")


def test_without_indexeddb_the_store_is_in_memory(worker):
    hide = "Object.defineProperty(self, 'indexedDB', {value: undefined})"
    worker.python("import js; js.eval(payload['hide'])", hide=hide)
    assert worker.python(OPEN) is False
