import dataclasses
import shutil

import pytest

from browser.platform.parts import PAGE, Parts
from builder.browser import hosted

WATCH = """() => new Promise((onReady) =>
    watchOffline({onReady, onUpdate: (apply) => { window.applyUpdate = apply; }}))"""
CHECK_FOR_UPDATE = """async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    await new Promise((resolve) => installing.addEventListener("statechange", resolve));
    return installing.state;
}"""


@pytest.fixture
def publish(tmp_path, parts_site, built_once):
    """Give a function that puts the first or the second edition in place of the other."""
    entry = tmp_path / "entry.py"
    entry.write_text(f"{PAGE.entry.read_text()}\nnamespace['edition'] = 2\n")
    editions = {1: parts_site, 2: built_once("second", dataclasses.replace(PAGE, entry=entry))}

    def replace_site(edition):
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        return shutil.copytree(editions[edition], tmp_path / "site")

    return replace_site


def edition(tab):
    return tab.start().python("return globals().get('edition', 1)")


def test_once_cached_it_starts_with_no_server(new_profile, parts_site):
    with hosted(parts_site) as server:
        tab = Parts(new_profile(server.url)).open()
        tab.wait_for(WATCH)
    tab.profile.restart()
    late = """
        from subpoint.browser.wheels import require
        await require("rustworkx")
        import rustworkx
        return rustworkx.PyGraph().num_nodes()
    """
    assert Parts(tab.profile).open().start().python(late) == 0


def test_an_update_waits_to_be_asked_and_leaves_other_tabs_whole(new_profile, publish):
    with hosted(publish(1)) as server:
        tab = Parts(new_profile(server.url)).open()
        tab.wait_for(WATCH)
        publish(2)
        assert tab.wait_for(CHECK_FOR_UPDATE) == "installed"
        tab.page.wait_for_function("() => 'applyUpdate' in window")
        other = Parts(tab.profile).open()
        # Chromium puts off the handover while the old service worker has requests.
        other.page.wait_for_load_state("networkidle")
        with tab.page.expect_event("load"):
            tab.page.evaluate("applyUpdate()")
        assert (edition(tab), edition(other)) == (2, 1)

        other.page.close()
        tab.page.reload()
        tab.wait_for("""async () => {
            while ((await caches.keys()).length > 1) await new Promise((go) => setTimeout(go, 50));
        }""")


def test_a_half_published_update_is_refused(new_profile, publish):
    with hosted(publish(1)) as server:
        tab = Parts(new_profile(server.url)).open()
        tab.wait_for(WATCH)
        (entry,) = publish(2).glob("python/entry-*.py")
        entry.write_text("# cut short")
        assert tab.wait_for(CHECK_FOR_UPDATE) == "redundant"
        tab.page.reload()
        assert edition(tab) == 1


def test_a_first_copy_that_fails_is_reported(new_profile, publish):
    site = publish(1)
    (site / "licences.txt").unlink()
    with hosted(site) as server:
        tab = Parts(new_profile(server.url)).open()
        outcome = tab.wait_for("""() => new Promise((resolve) => watchOffline({
            onReady: () => resolve("ready"), onFailure: () => resolve("failed")}))""")
    assert outcome == "failed"
