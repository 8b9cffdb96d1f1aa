from browser.hands import expect, fill_in, say
from manual import RUN_IN_THE_PAGE, examples


def test_the_manuals_commands_and_script_run_in_the_page(console):
    page = console.page
    console.configure(notes=True)
    lines = "".join(e for name in RUN_IN_THE_PAGE for e in examples(name, "commands")).splitlines()
    for number, line in enumerate(lines, 1):
        say(page, line)
        if line.startswith("/forget"):
            fill_in(page)
        expect(page.locator(".step.done")).to_have_count(number)
    found = console.call("search_library", query="find_passes")["artifacts"]
    # The report's walk searches at Troll alone.
    _, after_loading, before_saving, baseline = (
        console.call("read_result", result=entry["id"])["digest"]
        for entry in found
        if " at Troll" not in entry["name"]
    )
    reviews = [console.call("open_report", report=n) for n in ("Review (revision 1)", "Review")]
    assert [review["blocks"][1]["verdict"] for review in reviews] == ["met", "not met"]
    assert after_loading == before_saving != baseline

    script = examples("scripting.md", "js")[0].replace("console.log", "return Array.of")
    lost, header = console.wait_for(f"async () => {{ {script} }}")
    assert (lost > 0, header.split(",")[0]) == (True, "satellite_id")
