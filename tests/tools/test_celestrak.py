import asyncio

import pytest

from rig import ISS, Rig, StillHost
from subpoint.core.errors import SubpointError


class StandIn(StillHost):
    def __init__(self, status, body):
        self.answer, self.asked = (status, body.encode()), []

    async def download(self, url):
        self.asked.append(url)
        await asyncio.sleep(0)
        return self.answer


async def test_a_group_is_asked_for_once_in_two_hours_across_visits():
    rig = Rig(host=StandIn(200, ISS))
    await asyncio.gather(*(rig.call("fetch_celestrak", group="stations") for _ in range(2)))
    assert (await rig.next_visit().call("fetch_celestrak", group="Stations"))["imported"] == 1
    assert rig.host.asked == [
        "https://celestrak.org/NORAD/elements/gp.php?GROUP=stations&FORMAT=json"
    ]
    rig.host.now_s += 2 * 3600
    await rig.call("fetch_celestrak", group="stations")
    assert len(rig.host.asked) == 2


async def test_a_refusal_is_explained_with_the_link_and_not_retried():
    rig = Rig(host=StandIn(403, "GP data has not updated since your last download"))
    for _ in range(2):
        with pytest.raises(SubpointError, match=r"403.*has not updated.*GROUP=starlink"):
            await rig.call("fetch_celestrak", group="starlink")
    assert len(rig.host.asked) == 1


@pytest.mark.parametrize("answer", [(403, b"GP data has not updated"), (200, b"Invalid query")])
async def test_a_refusal_leaves_the_last_good_download(answer):
    rig = Rig(host=StandIn(200, ISS))
    await rig.call("fetch_celestrak", group="stations")
    rig.host.answer, rig.host.now_s = answer, rig.host.now_s + 3 * 3600
    for _ in range(2):
        found = await rig.next_visit().call("fetch_celestrak", group="stations")
        assert found["imported"] == 1
        assert "download of 2026-07-24 12:00 UTC was used" in found["warnings"][0]
    assert len(rig.host.asked) == 2
