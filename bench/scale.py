"""Import, passes, save and export at the usual size of a catalogue, and at ten times that."""

import random

from bench.harness.catalogues import EPOCH, twelve_sites
from bench.harness.session import Bench
from subpoint.formats.elements.record import ALPHA5_LETTERS
from subpoint.formats.elements.tle import checksum

USUAL, TIMES = 10_000, 10
HOURS = 2


def run(bench: Bench) -> None:
    usual, large = (_measure(bench, count) for count in (USUAL, USUAL * TIMES))
    for work, (usual_s, usual_mb) in usual.items():
        large_s, large_mb = large[work]
        title = f"{work}: {USUAL * TIMES:,} objects"
        bench.row(title, large_s, f"{USUAL:,} objects", usual_s, within_times=1.2 * TIMES)
        bench.note(
            f"peak memory so far {large_mb:.0f} MB; {usual_mb:.0f} MB; "
            f"{large_mb / usual_mb:.2g} times as much"
        )


def low_orbits(count: int) -> str:
    """Return seeded low orbits as named TLEs. A longer catalogue begins with the shorter one."""
    dice, lines = random.Random(1), []
    for number in range(1, count + 1):
        code = f"{('0123456789' + ALPHA5_LETTERS)[number // 10_000]}{number % 10_000:04}"
        node, perigee, anomaly = (f"{dice.uniform(0, 359.9):8.4f}" for _ in range(3))
        first = f"1 {code}U 26001A   {EPOCH:%y%j}.00000000  .00000000  00000+0  10000-3 0  999"
        second = (
            f"2 {code} {dice.choice((43, 53, 70, 87.9, 97.6)):8.4f} {node} "
            f"{dice.randrange(20_000):07} {perigee} {anomaly} {dice.uniform(14, 15.3):11.8f}    1"
        )
        lines += [f"OBJECT {number}", f"{first}{checksum(first)}", f"{second}{checksum(second)}"]
    return "\n".join(lines)


def _measure(bench: Bench, count: int) -> dict[str, tuple[float, float]]:
    """Return the seconds of each piece of work, and the worker's peak in MB after it."""
    figures = {}
    with bench.browser() as tab:

        def timed(work: str, tool: str, **arguments):
            answer, seconds = tab.timed_call(tool, **arguments)
            figures[work] = seconds, tab.peak_memory_mb()
            # Waits out the redrawing that follows a call, which is not the next one's work.
            tab.page.wait_for_timeout(500)
            tab.call("list_scenario")
            return answer

        tab.start()
        tab.page.evaluate("() => location.assign('#/settings')")
        tab.call("new_scene")
        tab.call("set_clock", time=EPOCH.isoformat())
        tab.call("import_gateways", text=twelve_sites())
        imported = timed("Import", "import_elements", text=low_orbits(count))["imported"]
        # Before the passes, whose result would store the catalogue.
        timed("Save", "save_scenario", name="All")
        found = timed(f"Passes over 12 sites in {HOURS} hours", "find_passes", hours=HOURS)
        rows = timed("Export of the passes as CSV", "export_table", result=found["id"])["text"]
        sets = timed("Export of the elements as TLE", "export_elements", format="tle")["text"]
        timed("Export of the scenario", "export_scenario")
    passes = found["tables"]["passes"]["count"]
    bench.check(
        imported == count == sets.count("\n") / 3 and rows.count("\n") == passes + 1,
        f"{count:,} objects and {passes:,} passes were all exported",
    )
    return figures
