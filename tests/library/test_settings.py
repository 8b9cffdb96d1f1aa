"""A key belongs to the address that it was given for, and tabs agree on whether it is kept."""

RIGHT, MISTYPED = "http://localhost:11434/v1", "http://localhost:1143/v1"


async def in_another_tab(rig):
    workbench = rig.next_visit().workbench
    await workbench.read_settings()
    return workbench


async def test_a_mistyped_port_neither_gets_the_key_nor_loses_it(rig):
    await rig.workbench.configure({"base_url": RIGHT, "api_key": "sk-one", "remember_key": True})
    await rig.workbench.configure({"base_url": MISTYPED})
    assert rig.workbench.settings.api_key == ""
    later = await in_another_tab(rig)
    await later.configure({"base_url": RIGHT})
    assert (later.settings.api_key, later.settings.other_keys) == ("sk-one", {})


async def test_no_tab_stores_a_key_again_once_keeping_it_is_unticked(rig):
    await rig.workbench.configure({"base_url": RIGHT, "api_key": "sk-one", "remember_key": True})
    await (await in_another_tab(rig)).configure({"remember_key": False})
    await rig.workbench.follow_other_tabs()
    await rig.workbench.configure({"base_url": MISTYPED})
    assert not rig.workbench.settings.remember_key
    assert "sk-one" not in str(await rig.store.scan(""))
