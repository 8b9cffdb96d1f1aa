import pytest

from subpoint.core.errors import InputError
from subpoint.views.pages.notes import save_note, turn_notes_on

FORM = {
    "name": "Ada",
    "zone": "Europe/Oslo",
    "preferences": "Mask is 10°.\n\n- mask is 10°\nUse UTC",
}


async def core(console):
    return (await console.workbench.notes.files())["CORE.md"].text


async def test_set_up_neither_drops_nor_repeats_a_fact(console):
    await console.workbench.notes.change(lambda _: {"log.md": "- Use UTC\n"})
    await turn_notes_on(console.page, FORM)
    await turn_notes_on(console.page, FORM | {"name": "Ada L."})
    assert await core(console) == (
        "- The operator's name is Ada L.\n- The operator's time zone is Europe/Oslo.\n"
        "- Mask is 10°.\n- Use UTC\n"
    )


@pytest.mark.parametrize("refused", ["My password is swordfish", "x" * 8_000])
async def test_a_refused_set_up_changes_nothing(console, refused):
    with pytest.raises(InputError):
        await turn_notes_on(console.page, FORM | {"preferences": f"Fine\n{refused}\nAlso fine"})
    assert (console.workbench.settings.notes, await core(console)) == (False, "")


async def test_typing_after_a_refused_save_is_merged_from_where_it_began(console):
    await console.workbench.configure({"notes": True})
    refused = "- Mine\n- password: hunter2!\n"
    assert await save_note(console.page, "CORE.md", refused, "") == {"state": "refused"}
    assert await core(console) == "- Mine\n"
    await console.workbench.call("add_note", {"text": "Theirs", "path": "CORE.md"})
    await save_note(console.page, "CORE.md", "- Mine\n", refused)
    assert await core(console) == "- Mine\n- Theirs\n"
