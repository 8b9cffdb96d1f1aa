"""Plain words about targets, payloads and power."""

import pytest

from language.grading import proposals_for


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("Imager can slew 2 deg/s", "set_payload", {"satellites": ["Imager"], "slew_deg_s": 2}),
        (
            "Give Imager a 0.2 kWh battery",
            "set_power",
            {"satellites": ["Imager"], "battery_wh": 200},
        ),
        ("remove the target Mount Etna", "remove_targets", {"targets": ["Mount Etna"]}),
        ("remove all targets", "remove_targets", {"targets": ["all"]}),
        ("revisit of the targets", "revisit", {"places": ["targets"]}),
        ("how often do we see Lake Chad?", "revisit", {"places": ["Lake Chad"]}),
        ("how big a battery do we need?", "power_budget", {}),
    ],
)
async def test_a_request_is_read_as_its_call(rig, text, tool, arguments):
    first = (await proposals_for(rig, text))[0]
    assert first["calls"] == [{"tool": tool, "arguments": arguments}]
