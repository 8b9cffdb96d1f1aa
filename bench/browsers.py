"""One scenario's digests in Chromium, Firefox and WebKit, and on CPython."""

import importlib.util
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.harness.catalogues import EPOCH, twelve_sites
from bench.harness.session import Bench
from bench.workers import SWEEP
from builder.workspace import ROOT, SHARED
from subpoint.api import Session

sys.path.append(str(ROOT / "tests"))

from release_job import release_digests

ANALYSES = ("find_passes", "plan_contacts", "coverage", "revisit", "find_eclipses")
PLANET = SHARED / "data/elements/planet-2026-07-24.tle"

_FIREFOX_NEEDS = "Firefox (Debian: firefox-esr) and geckodriver (conda-forge) on the PATH"
_WEBKIT_NEEDS = "WebKitWebDriver (Debian: webkit2gtk-driver), a display (or xvfb-run)"
# WebKit's driver may return from a navigation before the page's scripts have run.
_CALL = """const [tool, args, done] = arguments;
new Promise(function poll(go) { window.subpoint ? go() : setTimeout(poll, 50, go); })
    .then(() => subpoint.ready)
    .then(() => subpoint.call(tool, args))
    .then((answer) => done({ answer }), (error) => done({ error: error.message }));"""
_CONFIGURE = "subpoint.configure({ workers: arguments[0] }).then(() => arguments[1]());"
_LOCKS = "navigator.locks.query().then(({ held }) => arguments[0](held.map(({ name }) => name)));"


def run(bench: Bench) -> None:
    if not PLANET.exists():
        print("\nDigests: skipped, as it needs Planet's fleet in ../shared/data")
        return
    print("\nDigests: Planet over 12 sites for 24 hours, with one site down for six; presets")
    found = {"CPython": _digests(Session().call)}
    with bench.browser() as tab:
        tab.start()
        found["Chromium"] = _digests(tab.call)
    has_selenium = importlib.util.find_spec("selenium")
    for name, is_installed, opened, needs in (
        ("Firefox", _firefox() and shutil.which("geckodriver"), open_firefox, _FIREFOX_NEEDS),
        ("WebKitGTK", _webkit_driver() and os.getenv("DISPLAY"), open_webkit, _WEBKIT_NEEDS),
    ):
        if not (has_selenium and is_installed):
            selenium = "`.venv/bin/python -m pip install selenium`"
            bench.note(f"{name}: skipped. It needs {needs}, and {selenium}.")
            continue
        with opened() as driver:
            driver.set_script_timeout(110)
            driver.get(bench.url())
            version = driver.capabilities["browserVersion"]
            found[f"{name} {version}"] = _digests(partial(_call, driver))
            _try_the_pool(bench, name, driver)
    for tool in found["CPython"]:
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
    day = {tool: call(tool, start=EPOCH.isoformat(), hours=24) for tool in ANALYSES}
    found = {f"{tool}, Planet": answer["digest"] for tool, answer in day.items()}
    call("save_scenario", name="One site down")
    report = call(
        "create_report", title="Outage", results=[result["id"] for result in day.values()]
    )
    html = call("export_report", report=report["id"])["text"]
    found["its report, verified"] = call("verify_report", text=html)["status"]
    return found | release_digests(call)


def _try_the_pool(bench: Bench, name: str, driver: Any) -> None:
    """Run a sweep on one worker and on two. A worker that is sound holds its lock afterwards."""
    digests, seconds = set(), []
    _call(driver, "new_scene", preset="starter")
    _call(driver, "set_clock", time=EPOCH.isoformat())
    for workers in (1, 2):
        driver.execute_async_script(_CONFIGURE, workers)
        began = time.perf_counter()
        digests.add(_call(driver, "sweep", **SWEEP | {"inclinations_deg": [87]})["digest"])
        seconds.append(time.perf_counter() - began)
    has_worker = any("pool" in lock for lock in driver.execute_async_script(_LOCKS))
    bench.check(
        has_worker and len(digests) == 1,
        f"{name}: a sweep on one worker, in {seconds[0]:.0f} s, and on two, in {seconds[1]:.0f} s",
    )


def _firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


def _webkit_driver() -> str | None:
    return shutil.which("WebKitWebDriver")


def open_firefox() -> Any:
    """Open Firefox through Selenium, because Playwright drives only browsers of its own."""
    from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

    options = FirefoxOptions()
    options.binary_location = _firefox()
    options.add_argument("-headless")
    return Firefox(options, FirefoxService(shutil.which("geckodriver")))


def open_webkit() -> Any:
    from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService

    return WebKitGTK(WebKitGTKOptions(), WebKitGTKService(_webkit_driver()))


def _call(driver: Any, tool: str, /, **arguments: Any) -> Any:
    reply = driver.execute_async_script(_CALL, tool, arguments)
    if "error" in reply:
        raise RuntimeError(f"{tool} failed in {driver.name}: {reply['error']}")
    return reply["answer"]
