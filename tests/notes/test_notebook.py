import asyncio
import base64
import io
import zipfile
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig import Rig
from subpoint.core.errors import InputError, LimitError
from subpoint.notes.entries import merge_edits, read_entries
from subpoint.notes.exchange import notes_in

DAY_S = 86_400


def day(rig, days_ago=0):
    return f"{rig.workbench.notes.today - timedelta(days=days_ago)}.md"


async def texts(rig):
    return {path: f.text for path, f in (await rig.workbench.notes.files()).items() if f.text}


async def visit(rig):
    later = rig.next_visit()
    await later.workbench.configure({"notes": True})
    return later


async def first_id(rig, query):
    return (await rig.call("search_notes", query=query))["hits"][0]["id"]


def test_entries_are_items_and_paragraphs():
    text = (
        "\ufeff# Sites\r\n\r\n- One\r\n  goes on\r\n* Two\n\nA paragraph that is\nwrapped.\n"
        "Its own line.\n---\n## 14:05\n1. Three\n```\ncode\n\nmore\n```\n"
    )
    assert [(e.heading, e.text) for e in read_entries("t.md", text)] == [
        ("Sites", "One\ngoes on"),
        ("Sites", "Two"),
        ("Sites", "A paragraph that is\nwrapped."),
        ("Sites", "Its own line."),
        ("14:05", "Three"),
        ("14:05", "```\ncode\n\nmore\n```"),
    ]


@given(st.data())
def test_a_merge_loses_no_addition_and_brings_back_no_removal(data):
    base = [f"base {n}\n" for n in range(6)]

    def edited(who):
        kept = [line for line in base if data.draw(st.booleans())]
        for number in range(data.draw(st.integers(0, 3))):
            kept.insert(data.draw(st.integers(0, len(kept))), f"{who} {number}\n")
        return kept

    mine, theirs = edited("mine"), edited("theirs")
    merged = merge_edits(*map("".join, (base, mine, theirs))).splitlines(keepends=True)
    assert sorted(merged) == sorted(({*mine, *theirs} - {*base}) | ({*mine} & {*theirs}))


async def test_files_are_listed_core_first_with_the_days_left(rig):
    files = {name: "- " + name for name in ("zebra.md", day(rig, 3), "Antennas.md", day(rig))}
    await rig.call("import_notes", files=files)
    assert [(f["path"], f["days_left"]) for f in (await rig.call("list_notes"))["files"]] == [
        *[(path, None) for path in ("CORE.md", "SOUL.md", "Antennas.md", "zebra.md")],
        (day(rig), 30),
        (day(rig, 3), 27),
    ]
    with pytest.raises(InputError, match="cannot be renamed or deleted"):
        await rig.call("delete_note_file", path="core")


async def test_entries_are_edited_by_id_and_a_stale_id_hits_nothing(rig):
    await rig.call(
        "import_notes",
        files={"CORE.md": "# Me\n- Mask is 5°\n- Troll has 2 dishes\n- Troll is cold\n"},
    )
    stale = await first_id(rig, "mask")
    await rig.call("replace_notes", ids=[stale], text="Mask is 10°")
    with pytest.raises(InputError, match="search again"):
        await rig.call("replace_notes", ids=[stale], text="Mask is 20°")
    await rig.call(
        "move_notes", ids=[await first_id(rig, w) for w in ("dishes", "cold")], path="Troll"
    )
    ids = [each["id"] for each in (await rig.call("read_notes", path="troll"))["entries"]]
    await rig.call("replace_notes", ids=ids, text="Troll: cold, 2 dishes")
    assert await texts(rig) == {
        "CORE.md": "# Me\n- Mask is 10°\n",
        "Troll.md": "- Troll: cold, 2 dishes\n",
    }


async def test_undo_takes_back_one_change_and_leaves_later_ones(rig):
    [undo] = (await rig.call("add_note", text="First", path="log"))["offers"]
    await rig.call("add_note", text="Second", path="log")
    await rig.call(undo["tool"], **undo["arguments"])
    assert await texts(rig) == {"log.md": "- Second\n"}


async def test_two_tabs_and_the_editor_lose_no_write(rig):
    other = await visit(rig)
    await rig.call("add_note", text="Draft", path="log")
    tabs = [(tab, f"{who} fact {n}") for n in range(5) for tab, who in ((rig, "a"), (other, "b"))]
    await asyncio.gather(*(tab.call("add_note", text=text, path="log") for tab, text in tabs))
    await rig.call("write_note_file", path="log", text="- Final\n", was="- Draft\n")
    lines = (await texts(other))["log.md"].splitlines()
    assert sorted(lines) == sorted(["- Final", *(f"- {text}" for _, text in tabs)])


async def test_a_write_past_the_cap_is_refused_whole(rig):
    await rig.call("add_note", text="x" * 7_900, path="CORE.md")
    before = await texts(rig)
    with pytest.raises(LimitError, match="Compact"):
        await rig.call("add_note", text="y" * 200, path="CORE.md")
    with pytest.raises(LimitError, match="Compact"):
        await rig.call("import_notes", files={"a.md": "- fine", "SOUL.md": "z" * 6_001})
    assert await texts(rig) == before


async def test_a_day_is_the_wall_clocks_and_expires_after_thirty(rig):
    await rig.call("set_clock", time="2031-01-01")
    await rig.call("add_note", text="Decided on Troll")
    path = day(rig)
    for _ in range(6):
        rig.host.now_s += 5 * DAY_S
        assert list(await texts(rig)) == [path]
    rig.host.now_s += DAY_S
    assert (await rig.call("search_notes", query="Troll"))["hits"] == []
    assert await rig.store.keys("note/") == []


async def test_a_wrong_clock_hides_the_month_but_cannot_wipe_it(rig):
    await rig.call("add_note", text="Decided on Troll")
    rig.host.now_s += 400 * DAY_S
    for _ in range(3):
        wrong = await visit(rig)
        assert await texts(wrong) == {}
    assert "clock jumped" in (await wrong.call("list_notes"))["warnings"][0]
    rig.host.now_s -= 400 * DAY_S
    assert list(await texts(await visit(rig))) == [day(rig)]

    rig.host.now_s += 60 * DAY_S
    for _ in range(3):
        assert await rig.store.keys("note/")
        rig.host.now_s += DAY_S
        await texts(rig)
    assert await rig.store.keys("note/") == []


async def test_a_duplicate_is_not_saved_again_and_a_near_one_is_pointed_out(rig):
    await rig.call("add_note", text="Our mask is 10°.")
    again = await rig.call("add_note", text="- our  MASK is 10°", path="CORE.md")
    assert (again["added"], "move it to CORE.md" in again["message"]) == (False, True)
    assert len((await rig.call("add_note", text="Our mask is 15°."))["similar"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Our token bucket rate is 512kbps.",
        "The password policy is strict.",
        "The portal password is rotated.",
        "The API key rotation period is 90days.",
        "The secret to a good link is 30deg elevation.",
        "The password is changed every month",
    ],
)
async def test_an_ordinary_note_about_such_things_is_saved(rig, text):
    assert (await rig.call("add_note", text=text))["added"]


async def test_a_secret_is_left_out_of_a_file_and_the_rest_is_saved(rig):
    block = "-----BEGIN RSA PRIVATE KEY-----\nMIIEvQIBADANBg\n-----END RSA PRIVATE KEY-----"
    text = f"- Mask is 10°\n- password: hunter2!\n{block}\n- Two dishes\n"
    answer = await rig.call("write_note_file", path="log", text=text)
    assert "Lines 2, 3, 4 and 5 look like a key" in answer["warnings"][0]
    saved = (await rig.call("read_notes", path="log"))["entries"]
    assert [entry["text"] for entry in saved] == ["Mask is 10°", "Two dishes"]


@pytest.mark.parametrize(
    "text",
    [
        "key sk-abcdefghijklmnop1234",
        "My password is swordfish",
        "The portal password: hunter2!, for now",
        "API key = 9f8e7d6c5b4a",
        "ftp://ops:letmein@example.com",
        "we use plainwordsecret here",
        "The password for the KSAT portal is tr0ub4dor",
        "Space-Track token: 9f8e7d6c5b4a3f2e",
    ],
)
async def test_a_key_or_password_is_never_saved(rig, text):
    await rig.workbench.configure({"api_key": "plainwordsecret"})
    for tool in ("add_note", "write_note_file"):
        with pytest.raises(InputError, match="never hold"):
            await rig.call(tool, text=text, path="log")
    imported = await rig.call(
        "import_notes", files={"log.md": f"- The key site is Troll\n- {text}\n"}
    )
    assert "line 2" in imported["warnings"][0]
    assert await texts(rig) == {"log.md": "- The key site is Troll\n"}


async def test_files_come_in_and_go_out_unchanged_from_either_layout(rig):
    files = {
        "SOUL.md": "Be brief.\r\n",
        "memory/default.md": "\ufeff# Me\n\n*  Ünïcode  ",
        f"memory/{day(rig, 1)}": "## 09:00\n\nMet.",
    }
    for _ in range(2):
        await rig.call("import_notes", files=files)
    data = base64.b64decode((await rig.call("export_notes"))["base64"])
    assert notes_in("notes.zip", data) == dict(
        zip(("SOUL.md", "CORE.md", day(rig, 1)), files.values(), strict=True)
    )
    await rig.call("import_notes", files={"soul.md": "Be brief.\nUse UTC.\n"})
    assert (await texts(rig))["SOUL.md"] == "Be brief.\r\n\r\nUse UTC.\r\n"


def test_a_zip_of_data_with_a_readme_is_no_notes():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("README.md", "Elements")
        archive.writestr("fleet.tle", "")
    assert notes_in("data.zip", out.getvalue()) == {}


async def test_expired_imports_are_pointed_out_and_can_be_kept_as_topics(rig):
    imported = await rig.call("import_notes", files={"2026-03-07.md": "- Old decision"})
    assert (imported["expired"], await texts(rig)) == (["2026-03-07.md"], {})
    await rig.call("import_notes", **imported["offers"][0]["arguments"])
    assert await texts(rig) == {"archive 2026-03-07.md": "- Old decision"}


async def test_notes_are_in_a_backup_and_in_nothing_else_that_leaves(rig):
    await rig.call("add_note", text="Our mask is 33° at Zanzibar", path="CORE.md")
    result = await rig.call("find_passes", hours=1)
    report = await rig.call("create_report", title="T", results=[result["id"]])
    files = [
        await rig.call("export_report", report=report["id"]),
        await rig.call("export_scenario"),
    ]
    assert result["digest"] == (await Rig().call("find_passes", hours=1))["digest"]
    assert "Zanzibar" not in str(files)
    with pytest.raises(InputError, match="Only the operator"):
        await rig.call("save_workflow", name="W", steps=[{"tool": "read_notes"}])
    backup, elsewhere = (await rig.call("backup_library"))["text"], Rig()
    assert "Turn Notes on" in (await elsewhere.call("restore_library", text=backup))["warnings"][0]
    await elsewhere.workbench.configure({"notes": True})
    await elsewhere.call("restore_library", text=backup)
    assert await texts(elsewhere) == await texts(rig)
