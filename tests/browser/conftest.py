"""The built site, under a sub-path, in the system's Chromium."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from browser.driver import Profile
from browser.shared_page import SharedPage
from builder.browser import hosted
from builder.site import Page, build_site
from builder.workspace import lock
from scripted.server import model_server


def pytest_collection_modifyitems(items):
    def place(item):
        return bool(item.get_closest_marker("restarts")) - bool(item.get_closest_marker("new_page"))

    items.sort(key=place)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Give a function that builds a named site once for all of a run's processes."""
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent

    def build(name, page):
        with lock(f"test-site-{name}"):
            folder = run_folder / name
            return folder if (folder / "index.html").exists() else build_site(folder, page)

    return build


@pytest.fixture(scope="session")
def site(built_once):
    """Give the site that SUBPOINT_SITE names, or else a new build."""
    named = os.environ.get("SUBPOINT_SITE")
    return Path(named).resolve() if named else built_once("site", Page())


@pytest.fixture(scope="session")
def site_url(site):
    with hosted(site) as server:
        yield server.url


@pytest.fixture
def new_profile(playwright, tmp_path_factory):
    """`new_profile(url, **options)`, with Playwright's options for a persistent context.

    The test fails on a page error, a policy violation or a request to another origin.
    """
    with contextlib.ExitStack() as stack:

        def make(url, args=(), **options):
            profile = Profile(playwright, tmp_path_factory.mktemp("profile"), url, args, **options)
            stack.callback(profile.close)
            return profile

        yield make


@pytest.fixture(scope="session")
def resettable_url(site, tmp_path_factory):
    """Serve a copy of the site in which `Console.revisit` works."""
    folder = shutil.copytree(site, tmp_path_factory.mktemp("shared") / "site")
    [entry] = folder.glob("python/entry-*.py")
    shutil.copy(Path(__file__).with_name("resettable_entry.py"), entry)
    with hosted(folder) as server:
        yield server.url


@pytest.fixture(scope="session")
def shared_page(playwright, resettable_url, tmp_path_factory):
    shared = SharedPage(
        lambda: Profile(
            playwright,
            tmp_path_factory.mktemp("profile"),
            resettable_url,
            ["--enable-features=WebMCP"],
            service_workers="block",
        )
    )
    yield shared
    shared.discard()


@pytest.fixture
def console(request, shared_page):
    """Give a first visit, in a page already started, unless the test is marked `new_page`.

    The service worker is blocked: it would copy the site for every browser.
    """
    if request.node.get_closest_marker("new_page"):
        shared_page.discard()
    failures = request.session.testsfailed
    lent = shared_page.first_visit()
    yield lent
    problems = list(lent.profile.problems)
    if problems or request.session.testsfailed > failures:
        shared_page.discard()
    else:
        shared_page.rest()
    assert not problems, "\n".join(problems)


@pytest.fixture
def model():
    """Start a scripted model's server on loopback. Give its `url` to `console.configure`."""
    with model_server() as scripted:
        yield scripted
