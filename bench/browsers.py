"""One scenario's digests in Chromium, in Firefox and on CPython."""

import importlib.util
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bench.harness.catalogues import EPOCH, twelve_sites
from bench.harness.session import Bench
from builder.workspace import SHARED
from subpoint.api import Session

ANALYSES = ("find_passes", "plan_contacts", "coverage", "find_eclipses")
PLANET = SHARED / "data/elements/planet-2026-07-24.tle"

_CALL = """const [tool, args, done] = arguments;
subpoint.ready
    .then(() => subpoint.call(tool, args))
    .then((answer) => done({ answer }), (error) => done({ error: error.message }));"""


def run(bench: Bench) -> None:
    if not PLANET.exists():
        print("\nDigests: skipped, as it needs Planet's fleet in ../shared/data")
        return
    print("\nDigests: Planet over 12 sites for 24 hours, with one site down for six")
    found = {"CPython": _digests(Session().call)}
    with bench.browser() as tab:
        tab.start()
        found["Chromium"] = _digests(tab.call)
    if _firefox() and shutil.which("geckodriver") and importlib.util.find_spec("selenium"):
        with open_firefox(bench.url()) as driver:
            name = f"Firefox {driver.capabilities['browserVersion']}"
            found[name] = _digests(lambda tool, **arguments: _call(driver, tool, arguments))
    else:
        bench.note(
            "Firefox: skipped. It needs Firefox (Debian: firefox-esr) and geckodriver "
            "(conda-forge) on the PATH, and `.venv/bin/python -m pip install selenium`."
        )
    for tool in ANALYSES:
        bench.check(
            len({digests[tool] for digests in found.values()}) == 1,
            f"{tool}: " + ", ".join(f"{place} {d[tool][:12]}" for place, d in found.items()),
        )


def _digests(call: Callable[..., Any]) -> dict[str, str]:
    sites = twelve_sites()
    first_site = json.loads(sites)["features"][0]["properties"]["name"]
    call("new_scene")
    call("set_clock", time=EPOCH.isoformat())
    call("import_elements", text=PLANET.read_text(), constellation="Planet")
    call("import_gateways", text=sites)
    call("gateway_outage", gateway=first_site, start="02:00", hours=6)
    return {tool: call(tool, start=EPOCH.isoformat(), hours=24)["digest"] for tool in ANALYSES}


def _firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def open_firefox(url: str) -> Iterator[Any]:
    """Through Selenium, because Playwright drives only a Firefox of its own."""
    from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

    options = FirefoxOptions()
    options.binary_location = _firefox()
    options.add_argument("-headless")
    with Firefox(options, FirefoxService(shutil.which("geckodriver"))) as driver:
        driver.set_script_timeout(110)
        driver.get(url)
        yield driver


def _call(driver: Any, tool: str, arguments: dict) -> Any:
    reply = driver.execute_async_script(_CALL, tool, arguments)
    if "error" in reply:
        raise RuntimeError(f"{tool} failed in Firefox: {reply['error']}")
    return reply["answer"]
