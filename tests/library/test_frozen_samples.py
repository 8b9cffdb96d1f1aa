"""What earlier releases stored and exported. These files never change; later ones join them."""

import hashlib
import json
from pathlib import Path

import pytest

from rig import Rig
from subpoint.core.errors import MissingInputError
from subpoint.core.packing import unpack
from subpoint.library.artifact import Artifact
from subpoint.library.records import Record, restore
from subpoint.library.scenes import SceneRecord, has_hash
from subpoint.library.settings import load_settings
from subpoint.notes.notebook import Calendar
from subpoint.tools.builtin.celestrak import CachedDownload

FROZEN = Path(__file__).parent / "frozen"


@pytest.fixture(params=sorted(FROZEN.glob("*/expected.json")), ids=lambda path: path.parent.name)
def release(request):
    return request.param.parent


def read(release, name):
    return (release / name).read_text("utf-8")


async def assert_is_whole(rig, release):
    expected = json.loads(read(release, "expected.json"))
    listed = await rig.call("search_library", limit=100)
    assert (sorted(each["id"] for each in listed["artifacts"]), listed["warnings"]) == (
        expected["artifacts"],
        [],
    )
    for artifact_id in expected["artifacts"]:
        await rig.workbench.library.read(Artifact, artifact_id)
    assert (await rig.call("search_notes", query="mask"))["hits"][0]["text"] == "Our mask is 10°."
    await rig.call("load_scenario", name="Sample")
    await assert_is_the_scene(rig, release)


async def assert_is_the_scene(rig, release):
    expected = json.loads(read(release, "expected.json"))
    assert rig.workbench.scene.hash == expected["scene_hash"]
    assert (await rig.call("find_passes"))["digest"] == expected["digest"]


async def test_a_store_opens(rig, release):
    rows = json.loads(read(release, "store.json"))
    await rig.store.commit(rows)
    rig.workbench.settings, damage = await load_settings(rig.store)
    assert (rig.workbench.settings.model, damage) == ("sample", "")
    assert restore(CachedDownload, rows["download/stations"]).status == 200
    assert restore(Calendar, rows["notes-calendar"]).trusted.year == 2026
    await assert_is_whole(rig, release)


async def test_a_backup_restores(rig, release):
    await rig.workbench.configure({"notes": True})
    await rig.call("restore_library", text=read(release, "backup.json"))
    await assert_is_whole(rig, release)


async def test_a_scenario_file_and_a_link_load(release):
    for text in (
        read(release, "scenario.json"),
        unpack(read(release, "link.txt").partition("#/shared/")[2]),
    ):
        rig = Rig()
        await rig.call("import_scenario", text=text, load=True)
        await assert_is_the_scene(rig, release)


async def test_a_report_verifies_and_a_workflow_runs(rig, release):
    verdict = await rig.call("verify_report", text=read(release, "report.html"))
    assert (verdict["status"], verdict["differences"]) == ("identical", [])
    await rig.call("import_workflow", text=read(release, "workflow.json"))
    assert (await rig.call("run_workflow", workflow="Sample", parameters={"site": "Troll"}))[
        "report"
    ]


async def test_whole_tables_of_format_version_2_open_and_verify(rig):
    await rig.call("restore_library", text=read(FROZEN / "1.1", "backup.json"))
    [result] = (await rig.call("search_library", kind="result"))["artifacts"]
    page = await rig.call("read_table", result=result["id"], limit=1000)
    assert len(page["rows"]) == page["count"] > 100
    for given in ({"report": "Sample"}, {"text": read(FROZEN / "1.1", "report.html")}):
        assert (await rig.call("verify_report", **given))["status"] == "identical"


async def test_a_scene_of_format_version_2_opens_whole(rig):
    await rig.call("import_scenario", text=read(FROZEN / "1.1", "scenario.json"), load=True)
    scene = rig.workbench.scene
    assert scene.hash == "19b5e65dfa7e348cf2cf59460a45b6f9"
    assert scene.plan.number == 2
    assert scene.aliases and scene.gateways[0].rotator and scene.gateways[0].notice_s == 7200
    assert scene.gateways[0].dishes[0].dish.dish_m == 7.3
    with pytest.raises(MissingInputError, match="Wallops needs its rain height"):
        await rig.call("data_budget", hours=24)


def test_every_format_has_a_sample(release):
    def formats(model):
        for each in model.__subclasses__():
            yield from (each.model_fields["format"].default, *formats(each))

    texts = [path.read_text("utf-8") for path in FROZEN.glob("*/*.json")]
    texts.append(
        unpack(read(release, "report.html").split('"subpoint-report">')[-1].partition("<")[0])
    )
    ours = [each for each in formats(Record) if str(each).startswith("subpoint.")]
    assert [
        each for each in ours if not any(f'{each}"' in t.replace("\\", "") for t in texts)
    ] == []


async def test_a_scene_with_own_orbits_opens_whole(rig):
    text = read(FROZEN / "1.1", "own-orbits.json")
    await rig.call("import_scenario", text=text, load=True)
    assert rig.workbench.scene.hash == json.loads(text)["state"]["scene_hash"]
    assert (await rig.call("find_passes", hours=12))["digest"] == "4feaafa2bcc8eeb4aca3f4602cd17510"


@pytest.mark.parametrize(
    ("stored", "price"),
    [
        ({}, None),
        ({"is_priced": True}, 3),
        ({"price_per_pass": 5.0}, 3),
        ({"price_per_min": 4.0}, 4),
    ],
)
def test_a_released_gateway_keeps_its_price_and_the_hash_that_results_name(stored, price):
    site = {"id": "a", "name": "A", "lat_deg": 1.0, "lon_deg": 2.0}
    released = hashlib.sha256(
        json.dumps([{"gateways": [site | stored]}, []], sort_keys=True).encode()
    ).hexdigest()[:32]
    gateway = site | {"price_per_min": 3.0, "is_priced": False} | stored
    record = {"format": "subpoint.scene", "version": 2, "scene": {"gateways": [gateway]}}
    scene = restore(SceneRecord, record).scene
    assert scene.gateways[0].price_per_min == price
    assert has_hash(scene, released)
    assert not has_hash(scene.replace(gateways=[site | {"price_per_min": 9}]), released)


@pytest.mark.native
@pytest.mark.parametrize(
    ("tool", "name"),
    [("import_scenario", "operations.json"), ("restore_library", "operations-backup.json")],
)
async def test_an_operations_record_opens_with_its_archive(rig, tool, name):
    await rig.call(tool, text=read(FROZEN / "1.2", name))
    assert (await rig.call("resume_operations"))["commit"] == 2
    july = await rig.call("export_statement", month="2026-07")
    assert (july["outcomes"], july["total"]) == ({"flown": 3, "refused": 1}, 350)
    commits = (await rig.call("compare_commits"))["commits"]
    assert [(each["author"], each["note"]) for each in commits] == [("Night shift", "Routine.")] * 2
    assert len(rig.workbench.scene.outages) == 1
