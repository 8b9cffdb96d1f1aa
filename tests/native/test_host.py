"""Downloads on CPython."""

import http.client
import urllib.request

import pytest

from subpoint.core.errors import UnavailableError
from subpoint.native.host import NativeHost

pytestmark = pytest.mark.native


async def test_a_download_that_is_cut_off_is_a_failure_that_the_user_can_act_on(monkeypatch):
    def cut_off(url, timeout):
        raise http.client.IncompleteRead(b"ISS", 1000)

    monkeypatch.setattr(urllib.request, "urlopen", cut_off)
    with pytest.raises(UnavailableError, match="Could not reach"):
        await NativeHost().download("https://elements.invalid/stations")
