"""The page under faults, haste and a long day."""

import random
import re

import pytest

from browser.driver import Rejected
from browser.hands import choose, expect, fill_in, last_step, press, say
from rig import ISS
from scripted.model import pieces_of, use

_WALK = """async (calls) => {
  const errors = [];
  window.result ??= "none";
  for (const [tool, given, cancels] of calls) {
    const work = subpoint.call(tool, JSON.parse(JSON.stringify(given).replace("$result", result)));
    if (cancels) subpoint.cancel();
    const done = await work.catch((error) => errors.push(error.message));
    if (done.digest) result = done.id;
  }
  return errors;
}"""


def python_worker(page):
    return next(worker for worker in reversed(page.workers) if worker.url.startswith("blob:"))


@pytest.mark.restarts
def test_a_dead_worker_is_restarted_with_the_conversation_and_the_scene_on_offer(console, model):
    page = console.page
    console.configure(base_url=model.url, model="m", api_key="sk-only-for-this-visit")
    console.call("save_scenario", name="Saved")
    console.call("import_elements", text=ISS)
    model.script = [use("gateway_outage", gateway="Troll")]
    console.ask("take Troll down")
    scene_hash = console.call("describe_scene")["scene_hash"]
    page.evaluate(
        "() => { window.lost = subpoint.call('find_passes', {hours: 744}).catch(String); }"
    )
    expect(last_step(page).locator("progress[value]")).to_be_visible()
    python_worker(page).evaluate("() => { setTimeout(close); }")
    assert "Python stopped" in console.wait_for("() => window.lost")

    expect(page.locator(".notice")).to_contain_text("115 satellites, 8 gateways, 1 what-if")
    expect(last_step(page)).to_contain_text("stopped before this was done")
    press(page, "Bring the scene back")
    expect(page.get_by_role("region", name="What-ifs")).to_contain_text("Troll is down")
    assert console.call("describe_scene")["scene_hash"] == scene_hash
    assert [each["name"] for each in console.call("list_scenarios")["scenarios"]] == ["Saved"]
    console.ask("still there?")
    assert pieces_of(model.requests[-1])[0] == ("user", "take Troll down")
    assert model.headers[-1]["authorization"] == "Bearer sk-only-for-this-visit"


_NEXT_ANSWERS = """(count) => new Promise((resolve) => {
  const post = postMessage;
  self.postMessage = (bytes, ...rest) => {
    if (bytes.length && --count === 0) resolve(true);
    post(bytes, ...rest);
  };
})"""


def test_long_work_gets_a_second_worker_which_a_cancel_ends(console):
    page = console.page
    console.configure(workers=2)
    sweep = {"analysis": "coverage", "planes": "10..49", "per_plane": [20, 24], "hours": 3}
    with page.expect_worker(lambda worker: "pool-worker" in worker.url) as starting:
        page.evaluate("(a) => { window.ended = subpoint.call('sweep', a).catch(String); }", sweep)
    # The first answer takes in the work, and the second holds a design's findings.
    assert starting.value.evaluate(_NEXT_ANSWERS, 2)
    with starting.value.expect_event("close"):
        console.wait_for("() => subpoint.cancel()")
    assert "Cancelled" in console.wait_for("() => window.ended")


def test_running_out_of_memory_is_said_and_changes_nothing(console):
    console.call("new_scene", preset="broadband")
    refuse_growth = """(refuses) => {
      self.grow ??= WebAssembly.Memory.prototype.grow;
      WebAssembly.Memory.prototype.grow = refuses ? () => { throw new RangeError(); } : self.grow;
    }"""
    # The imports that follow the start need memory too.
    expect(console.page.locator("#timeline .lanes")).to_be_attached()
    console.call("find_passes", hours=0.01)
    python_worker(console.page).evaluate(refuse_growth, True)
    with pytest.raises(Rejected, match="ran out of memory"):
        console.call("find_passes", hours=700)
    python_worker(console.page).evaluate(refuse_growth, False)
    assert console.call("search_library")["count"] == 1
    assert console.call("find_passes", hours=1)["summary"]["passes"] > 0


def test_enter_pins_although_it_comes_before_the_suggestions(console):
    # In one task, so that Python cannot have answered.
    type_at_once = """(pieces) => {
      const box = document.getElementById("message");
      box.focus();
      for (const piece of pieces) {
        const enter = new KeyboardEvent("keydown", { key: "Enter", cancelable: true });
        if (piece === "Enter") box.dispatchEvent(enter);
        else document.execCommand("insertText", false, piece);
      }
    }"""
    page = console.page
    page.evaluate(type_at_once, ["passes at @Sval", "Enter", "today"])
    expect(page.locator("#chips")).to_contain_text("Svalbard")
    expect(page.locator("#message")).to_have_value("passes at Svalbard today")
    expect(page.locator("#entries")).to_be_empty()

    page.locator("#message").fill("")
    page.evaluate(type_at_once, ["/list_scenarios @nobody", "Enter"])
    expect(page.locator("#entries, #toasts", has_text="nobody").first).to_be_attached()


def test_double_clicks_and_a_tab_that_slept_do_no_harm(console):
    page = console.page
    page.get_by_role("button", name="Find every pass").dblclick()
    choose(page, "What if", "Gateway outage")
    page.locator("[name=gateway]").fill("Troll")
    page.locator("dialog button.primary").dblclick()
    expect(page.locator(".card")).to_have_count(1)
    expect(page.get_by_role("region", name="What-ifs")).to_contain_text("Troll is down")
    assert len(console.call("list_scenario")["mutations"]) == 1
    expect(page.locator(".step")).to_have_count(3)

    before = page.locator("#timeline .lanes").get_attribute("data-start")
    for scope in (page, python_worker(page)):
        scope.evaluate(
            "() => { self.realNow = Date.now; Date.now = () => realNow() + 9 * 3600e3; }"
        )
    expect(page.locator("#timeline .lanes")).to_have_attribute(
        "data-start", re.compile(f"^(?!{before})")
    )
    hour = console.call("describe_scene")["clock"]["time"][:13].replace("T", " ")
    expect(page.locator("#time")).to_have_value(re.compile(f"^{hour}"))
    for scope in (page, python_worker(page)):
        scope.evaluate("() => { Date.now = realNow; }")


def test_celestrak_is_asked_on_a_click_once_and_a_refusal_offers_the_link(console):
    page, asked = console.page, []

    def stand_in(route):
        asked.append(route.request.url)
        status, body = (200, ISS) if "stations" in route.request.url else (403, "Not updated yet")
        route.fulfill(status=status, body=body, headers={"Access-Control-Allow-Origin": "*"})

    console.profile.allow("https://celestrak.org")
    console.profile.context.route("https://celestrak.org/**", stand_in)
    for group, shown in (
        ("stations", "Imported 1"),
        ("starlink", "answered 403"),
        ("stations", "Imported 1"),
    ):
        choose(page, "Add", "Fetch from CelesTrak")
        fill_in(page, group=group)
        expect(last_step(page)).to_contain_text(shown)
    expect(page.get_by_role("link", name="Open the download")).to_have_attribute("href", asked[1])
    assert len(asked) == 2
    page.get_by_role("link", name="Settings").click()
    expect(page.locator("#tab")).to_contain_text("starlink, stations")


def test_a_russian_list_and_a_written_date_load_their_libraries(console):
    text = "name,lat,lon\nМосква,55.7,37.6\nДубна,56.7,37.2\n".encode("cp1251")
    console.page.locator("#picker").set_input_files(
        {"name": "gateways.csv", "mimeType": "text/csv", "buffer": text}
    )
    expect(console.page.locator("#fleet")).to_contain_text("Дубна")
    assert console.call("set_clock", time="24 July 2026 2:00 PM")["time"] == "2026-07-24T14:00:00Z"
    commented = '/* one */ [{"name": "A", "lat": 1, "lon": 2}]'
    assert console.call("import_gateways", text=commented)["imported"] == 1


def test_ambiguous_columns_get_a_preview_and_a_choice(console):
    page = console.page
    text = b"name,lat,lat_old,latitude,lon\nKiruna,67.9,1,12.5,21.1\n"
    page.locator("#picker").set_input_files(
        {"name": "gateways.csv", "mimeType": "text/csv", "buffer": text}
    )
    expect(page.locator("dialog table")).to_contain_text("Kiruna")
    page.locator("dialog select").select_option("lat")
    fill_in(page)
    expect(page.locator("#fleet")).to_contain_text("67.9°N")
    say(page, "/undo")
    expect(page.locator("#fleet")).not_to_contain_text("Kiruna")


def random_call(chance):
    site, name = chance.choice(["Troll", "Awarua", "A", "B"]), chance.choice("ABC")
    place = {"lat_deg": chance.uniform(-95, 95), "lon_deg": chance.uniform(-180, 360)}
    span = {"start": f"{chance.randint(-60, 60):+}m", "hours": chance.choice([None, 0.5, 3])}
    tool, arguments = chance.choice(
        [
            *[(each, {}) for each in ("undo", "undo", "redo", "reset_scenario", "empty_trash")],
            ("new_scene", {"preset": chance.choice([None, "polar_star", "polar_star"])}),
            (
                "import_elements",
                {"text": ISS, "constellation": name, "baseline": chance.random() < 0.5},
            ),
            ("add_gateway", {"name": name, "baseline": chance.random() < 0.5, **place}),
            ("add_walker", {"name": name, "satellites": 4, "planes": 2, "altitude_km": 700}),
            ("remove_gateway", {"gateway": site}),
            ("remove_constellation", {"constellation": name}),
            ("toggle_constellation", {"constellation": chance.choice([name, "Polar"])}),
            ("gateway_outage", {"gateway": site, **span}),
            ("satellite_outage", {"satellites": [chance.choice([name, 25544])], **span}),
            ("change_antennas", {"gateway": site, "change": chance.randint(-2, 2)}),
            ("remove_what_if", {"id": chance.choice(["w1", "w2", name])}),
            ("keep_asset", {"id": name}),
            (
                "select",
                {"gateways": [site], "satellites": chance.choice([[], [25544], ["Polar 1-01"]])},
            ),
            ("set_clock", {"time": f"2026-07-24 {chance.randint(0, 23)}:00"}),
            ("save_scenario", {"name": name}),
            ("load_scenario", {"name": name}),
            ("delete_artifact", {"artifact": chance.choice([name, "$result"])}),
            ("find_passes", {"hours": 0.2}),
            (chance.choice(["compare_scenarios", "find_eclipses", "plan_contacts"]), {}),
            ("export_table", {"result": "$result"}),
            ("commit_plan", {"result": "$result"}),
        ]
    )
    if not arguments and "_" in tool and tool not in ("reset_scenario", "empty_trash"):
        arguments = {"arguments": {"hours": 0.2}} if tool == "compare_scenarios" else {"hours": 0.2}
    return tool, arguments, chance.random() < 0.1


@pytest.mark.new_page
def test_a_random_walk_of_1000_calls_meets_no_bug_and_memory_levels_off(console):
    chance, errors = random.Random(7), []

    def walk(hundreds):
        """Make so many hundred calls, and return the size of Python's heap."""
        # A few at a time, so that the wait catches a hang and not a slow machine.
        for _ in range(10 * hundreds):
            errors.extend(console.wait_for(_WALK, [random_call(chance) for _ in range(10)]))
            errors.extend(console.page.locator(".toast.error").all_inner_texts())
        return python_worker(console.page).evaluate("() => subpointPeakBytes()")

    early_bytes = walk(1)
    with console.unseen():
        late_bytes = walk(9)
    assert [each for each in errors if "bug" in each] == []
    assert 100 < len(errors) < 700
    # The heap grows in steps of a fifth.
    assert late_bytes <= 1.25 * early_bytes
