"""A start that fails says why, and a worker that dies can be replaced."""

import shutil

import pytest

from browser.driver import Rejected
from browser.platform.parts import Parts
from builder.browser import hosted
from builder.site import Page


@pytest.fixture
def copy(parts_site, tmp_path):
    return shutil.copytree(parts_site, tmp_path / "site")


@pytest.mark.parametrize(
    "pattern",
    [
        "runtime/pyscript-*/donkey-*.js",
        "python/entry-*.py",
        "static/js/index-*.js",
        "runtime/pyodide-*/pyodide.asm.js",
        "runtime/pyodide-*/pyodide.asm.wasm",
        "python/packages-*.tgz",
    ],
)
def test_a_missing_file_is_named(new_profile, copy, pattern):
    (file,) = copy.glob(pattern)
    file.unlink()
    with hosted(copy) as server:
        profile = new_profile(server.url)
        # PyScript imports its plugins too, and leaves its own failure unhandled.
        profile.expects_page_errors = "pyscript" in pattern
        with pytest.raises(Rejected, match=file.name):
            Parts(profile).open().start()


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("runtime/*/pyodide.asm.wasm", "WebAssembly"),
        ("python/subpoint-*.tgz", "subpoint-.* damaged"),
    ],
)
def test_a_damaged_file_ends_the_start(new_profile, copy, pattern, cause):
    (file,) = copy.glob(pattern)
    file.write_bytes(b"<html>Sign in to this network</html>")
    with hosted(copy) as server:
        tab = Parts(new_profile(server.url)).open()
        with pytest.raises(Rejected, match=cause):
            tab.start()


def test_an_exception_at_start_is_reported(new_profile, copy):
    (entry,) = copy.glob("python/entry-*.py")
    entry.write_text(
        Page.entry.read_text().replace("await start()", "raise ValueError('no Earth')")
    )
    with hosted(copy) as server, pytest.raises(Rejected, match="ValueError: no Earth"):
        Parts(new_profile(server.url)).open().start()


def test_it_starts_where_storage_is_refused_and_a_dead_worker_is_reported_once_and_replaced(parts):
    parts.page.add_init_script("indexedDB.open = () => { throw new Error('refused'); }")

    def forgive_pyscripts_own_try():
        assert all("refused" in problem for problem in parts.profile.problems)
        parts.profile.problems.clear()

    assert parts.open().start().python("return 1") == 1
    forgive_pyscripts_own_try()

    # Here the page never ends the worker, which is as late as it can be.
    parts.page.evaluate("() => { Worker.prototype.terminate = () => {}; }")
    with pytest.raises(Rejected, match="Python stopped"):
        parts.python("import os; os.abort()")
    # An uncaught error of the worker would arrive before this answer from it.
    [worker] = parts.page.workers
    worker.evaluate("() => new Promise((resolve) => setTimeout(resolve))")
    assert parts.profile.problems == []
    assert [list(message) for message in parts.page.evaluate("heard")] == [["died"]]
    with pytest.raises(Rejected, match="Python stopped"):
        parts.python("return 1")

    assert parts.start().python("return 2") == 2
    forgive_pyscripts_own_try()
    assert len(parts.page.evaluate("heard")) == 1


def test_late_packages_load_after_a_failed_try(new_profile, copy):
    load = """
        import io
        from subpoint.browser.wheels import require
        await require("openpyxl", "rustworkx", "icalendar", "tzdata")
        import icalendar, openpyxl, rustworkx, zoneinfo
        openpyxl.Workbook().save(io.BytesIO())
        return [rustworkx.generators.path_graph(4).num_edges(), str(zoneinfo.ZoneInfo("CET"))]
    """
    with hosted(copy) as server:
        tab = Parts(new_profile(server.url)).open().start()
        for missing in ("micropip", "et_xmlfile"):
            (wheel,) = copy.glob(f"python/{missing}-*.whl")
            hidden = wheel.rename(copy / "hidden")
            with pytest.raises(Rejected, match=r"^Could not load .* try again"):
                tab.python(load)
            hidden.rename(wheel)
        assert tab.python(load) == [3, "CET"]
