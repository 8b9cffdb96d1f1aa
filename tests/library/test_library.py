import asyncio
import json
import re
from typing import Literal

import pytest

from rig import ISS, Rig
from subpoint.core.errors import DamagedError, StorageError, StorageFullError, SubpointError
from subpoint.library import records
from subpoint.library.records import Record, restore
from subpoint.library.settings import load_settings
from subpoint.library.store import MemoryStore


class SlowStore(MemoryStore):
    """Another tab can get in between any two operations. It can also be full."""

    durable = True
    is_full = False

    async def get(self, keys):
        await asyncio.sleep(0)
        return await super().get(keys)

    async def commit(self, writes, expect=None):
        await asyncio.sleep(0)
        if self.is_full and any(text is not None for text in writes.values()):
            raise StorageFullError("The browser's storage is full.")
        await super().commit(writes, expect)


@pytest.fixture
def rig():
    return Rig(SlowStore())


async def names(rig):
    return sorted(
        each["name"] for each in (await rig.call("search_library", limit=999))["artifacts"]
    )


def test_a_record_passes_every_migration_in_order(monkeypatch):
    class Third(Record):
        format: Literal["test.third"] = "test.third"
        version: int = 3
        height_m: float

    monkeypatch.setitem(
        records.MIGRATIONS,
        ("test.third", 1),
        lambda r: {"format": r["format"], "km": r["ft"] * 0.0003048},
    )
    monkeypatch.setitem(
        records.MIGRATIONS,
        ("test.third", 2),
        lambda r: {"format": r["format"], "height_m": r["km"] * 1000},
    )
    assert restore(
        Third, {"format": "test.third", "version": 1, "ft": 100}
    ).height_m == pytest.approx(30.48)


async def test_one_catalogue_is_stored_once_and_a_large_table_comes_back_whole(rig):
    await rig.call("new_scene", preset="polar_star")
    for hours in range(1, 6):
        await rig.call("gateway_outage", gateway="Troll", hours=hours)
        result = await rig.call("find_passes", hours=12)
    assert [len(await rig.store.keys(each)) for each in ("catalogue/", "scene/")] == [1, 5]
    exported = await rig.call("export_table", result=result["id"])
    assert await rig.next_visit().call("export_table", result=result["id"]) == exported
    assert exported["text"].count("\n") == result["summary"]["passes"] + 1 > 1000


async def test_two_tabs_lose_none_of_each_others_writes(rig):
    other = rig.next_visit()
    report = (await rig.call("create_report", title="Shared"))["id"]

    async def work(tab, who):
        for number in range(10):
            await tab.call("add_to_report", report=report, text=f"{who} {number}")
            await tab.call("save_scenario", name="Same")

    await asyncio.gather(work(rig, "mine"), work(other, "theirs"))
    assert len((await rig.call("open_report", report=report))["blocks"]) == 20
    assert (await rig.call("save_scenario", name="Same"))["version"] == 21


async def test_a_text_edited_in_two_tabs_is_kept_both_ways(rig):
    report = (await rig.call("create_report", title="Shared", text="draft"))["id"]
    await rig.next_visit().call("edit_report", report=report, block=1, text="theirs", was="draft")
    await rig.call("edit_report", report=report, block=1, text="mine", was="draft")
    blocks = (await rig.call("open_report", report=report))["blocks"]
    assert [block["text"] for block in blocks] == ["theirs", "mine"]


async def test_with_a_full_store_saves_fail_and_all_work_can_still_be_downloaded(rig):
    await rig.call("save_scenario", name="Earlier")
    await rig.call("import_elements", text=ISS)
    rig.store.is_full = True
    with pytest.raises(StorageError, match="full"):
        await rig.call("save_scenario", name="Later")
    assert not rig.workbench.saved.holds(rig.workbench.scene)
    result = await rig.call("find_passes", hours=3)
    assert "not saved" in result["warnings"][0]
    assert "ISS" in (await rig.call("export_table", result=result["id"]))["text"]
    assert "ISS" in (await rig.call("export_scenario"))["text"]
    assert "Earlier" in (await rig.call("backup_library"))["text"]


async def test_a_full_store_can_be_emptied_and_then_saves_the_result_that_waited(rig):
    old = (await rig.call("find_passes", hours=4))["id"]
    await rig.call("save_scenario", name="Spared")
    rig.store.is_full = True
    waiting = (await rig.call("find_passes", hours=3))["id"]
    for tool, arguments in (
        ("create_report", {"title": "R", "results": [waiting]}),
        ("save_chart", {"result": waiting}),
        ("run_workflow", {"workflow": "Daily pass brief", "parameters": {"hours": 1}}),
    ):
        with pytest.raises(SubpointError, match=r"is not saved yet.*storage is full"):
            await rig.call(tool, **arguments)

    other_tab = rig.next_visit()
    for artifact in (old, "Spared"):
        assert (
            "Empty the trash"
            in (await rig.call("delete_artifact", artifact=artifact))["warnings"][0]
        )
        assert (await other_tab.call("search_library", query=artifact))["count"] == 0
    assert (await other_tab.call("search_library", trashed=True))["count"] == 2
    rig.store.is_full = False
    await rig.call("restore_artifact", artifact="Spared")
    rig.store.is_full = True
    assert (await rig.call("empty_trash"))["deleted"] == 1
    assert await rig.store.keys("column/") == []

    rig.store.is_full = False
    report = await rig.call("create_report", title="R", results=[waiting])
    assert (await other_tab.call("verify_report", report=report["id"]))["status"] == "identical"
    await other_tab.call("load_scenario", name="Spared")


async def test_a_save_that_is_cancelled_too_late_says_that_it_was_made(rig):
    commit = rig.store.commit

    async def cancel_then_commit(*arguments):
        saving.cancel()
        await commit(*arguments)

    rig.store.commit = cancel_then_commit
    saving = asyncio.ensure_future(rig.call("save_scenario", name="Late"))
    assert (await saving)["name"] == "Late"


@pytest.mark.parametrize("prefix", ["entry/scenario/", "artifact/"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:40], "not valid JSON"),
        (lambda text: re.sub(r'"version":\d', '"version":7', text), "newer"),
    ],
)
async def test_a_damaged_record_is_kept_and_reported_and_the_rest_opens(rig, prefix, spoil, cause):
    bad = (await rig.call("save_scenario", name="Bad"))["id"]
    await rig.call("save_scenario", name="Good")
    [row] = await rig.store.get([prefix + bad])
    await rig.store.commit({row.key: spoil(row.text), "guard": ""})
    with pytest.raises(DamagedError, match=cause):
        await rig.call("load_scenario", name=bad)
    await rig.call("empty_trash")
    await rig.call("load_scenario", name="Good")
    assert (cause in str((await rig.call("list_scenarios"))["warnings"])) == prefix.startswith(
        "entry"
    )
    assert json.loads((await rig.call("backup_library"))["text"])["records"][row.key] == spoil(
        row.text
    )


async def test_an_altered_catalogue_is_noticed_and_the_next_save_mends_it(rig):
    await rig.call("import_elements", text=ISS)
    await rig.call("save_scenario", name="A")
    row = next(row for row in await rig.store.scan("catalogue/") if "ISS" in row.text)
    await rig.store.commit({row.key: row.text.replace("51.6314", "15.6314")})
    visit = rig.next_visit()
    with pytest.raises(DamagedError, match="not those that were saved"):
        await visit.call("load_scenario", name="A")
    await visit.call("import_elements", text=ISS)
    await visit.call("save_scenario", name="B")
    await rig.next_visit().call("load_scenario", name="A")


async def test_emptying_the_trash_frees_all_but_what_a_report_still_shows(rig):
    shown = (await rig.call("find_passes", hours=1))["id"]
    report = (await rig.call("create_report", title="R", results=[shown]))["id"]
    await rig.call("import_elements", text=ISS)
    for artifact in (shown, (await rig.call("find_passes", hours=1))["id"]):
        await rig.call("delete_artifact", artifact=artifact)
    assert (await rig.call("empty_trash")).items() >= {"deleted": 1, "kept": 1}.items()
    assert "ISS" not in str(await rig.store.scan(""))
    assert (await rig.next_visit().call("verify_report", report=report))["status"] == "identical"
    await rig.call("delete_artifact", artifact=report)
    await rig.call("empty_trash")
    assert await rig.store.keys("") == ["guard"]


async def test_restoring_merges_keeps_both_of_what_differs_and_can_be_repeated(rig):
    await rig.workbench.configure({"api_key": "sk-secret", "remember_key": True})
    result = await rig.call("find_passes", hours=1)
    report = (await rig.call("create_report", title="R", results=[result["id"]]))["id"]
    await rig.call("save_scenario", name="S")
    backup = (await rig.call("backup_library"))["text"]
    assert "sk-secret" not in backup

    elsewhere = Rig()
    await elsewhere.call("save_scenario", name="S")
    await elsewhere.call("restore_library", text=backup)
    assert (await elsewhere.call("verify_report", report=report))["status"] == "identical"
    await elsewhere.call("add_to_report", report=report, text="mine")
    for _ in range(2):
        await elsewhere.call("restore_library", text=backup)
    assert (await names(elsewhere))[1:] == ["R", "R (from backup)", "S", "S (2)"]


@pytest.mark.parametrize("prefix", ["scene/", "catalogue/", "entry/"])
async def test_a_backup_mends_what_is_damaged_and_a_damaged_one_spoils_nothing(rig, prefix):
    saved = await rig.call("save_scenario", name="S")
    whole = (await rig.call("backup_library"))["text"]
    row = (await rig.store.scan(prefix))[0]
    await rig.store.commit({row.key: row.text[:-9], "guard": ""})
    damaged = (await rig.call("backup_library"))["text"]
    for backup in (whole, damaged):
        await rig.call("restore_library", text=backup)
        visit = rig.next_visit()
        await visit.call("new_scene")
        assert (await visit.call("load_scenario", name="S"))["scene_hash"] == saved["scene_hash"]


async def test_restoring_says_where_something_deleted_since_the_backup_is(rig):
    await rig.call("save_scenario", name="S")
    backup = (await rig.call("backup_library"))["text"]
    await rig.call("delete_artifact", artifact="S")
    assert "in the trash: S." in (await rig.call("restore_library", text=backup))["warnings"][0]


async def test_a_backup_cannot_bring_settings(rig):
    backup = json.loads((await rig.call("backup_library"))["text"])
    backup["records"]["settings"] = (
        '{"format":"subpoint.settings","version":1,"base_url":"http://x"}'
    )
    elsewhere = Rig()
    await elsewhere.call("restore_library", text=json.dumps(backup))
    assert await elsewhere.store.keys("settings") == []


async def test_the_key_is_stored_only_while_its_box_is_ticked(rig):
    stored = []
    for change in (
        {"base_url": "http://a/v1", "api_key": "sk-1"},
        {"remember_key": True},
        {"remember_key": False},
    ):
        await rig.workbench.configure(change)
        stored.append((await load_settings(rig.store))[0].api_key)
    assert stored == ["", "sk-1", ""]
