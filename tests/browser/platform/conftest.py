import pytest

from browser.driver import Profile
from browser.platform.parts import PAGE, Parts
from builder.browser import hosted


@pytest.fixture(scope="session")
def parts_site(built_once):
    return built_once("parts", PAGE)


@pytest.fixture(scope="session")
def parts_url(parts_site):
    with hosted(parts_site) as server:
        yield server.url


@pytest.fixture
def parts(new_profile, parts_url):
    """Open the page in a new profile, with Python not yet started."""
    return Parts(new_profile(parts_url)).open()


@pytest.fixture(scope="session")
def shared_profile(playwright, parts_url, tmp_path_factory):
    profile = Profile(playwright, tmp_path_factory.mktemp("profile"), parts_url)
    yield profile
    profile.close()


@pytest.fixture
def tab(shared_profile):
    """Open the page in a browser that is already running, for a test that stores nothing."""
    opened = Parts(shared_profile).open()
    yield opened
    opened.page.close()
    problems, shared_profile.problems = shared_profile.problems, []
    assert not problems, "\n".join(problems)


@pytest.fixture(scope="session")
def worker(shared_profile):
    """Give one started worker, for all the tests that leave it healthy."""
    return Parts(shared_profile).open().start()
