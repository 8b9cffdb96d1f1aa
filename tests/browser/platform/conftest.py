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


@pytest.fixture(scope="module")
def worker(playwright, parts_url, tmp_path_factory):
    """One started worker, for all of a module's tests that leave it healthy."""
    profile = Profile(playwright, tmp_path_factory.mktemp("profile"), parts_url)
    yield Parts(profile).open().start()
    profile.close()
