import pytest

from made_cdm import as_xml, made_cdm
from subpoint.views.files import import_file

pytestmark = pytest.mark.native


async def test_dropped_messages_join_those_of_their_event(console):
    page, counts = console.page, []
    for text in (made_cdm(day=21), made_cdm(tca="2026-07-25T00:00:00"), as_xml(made_cdm(200))):
        await import_file(page, "a.txt", text.encode())
        result = await page.workbench.results.get(page.chat.transcript.entries[-1].result_id)
        counts.append(result.summary["messages"])
    assert counts == [1, 1, 2]


async def test_each_message_without_a_radius_gets_its_own_question(console):
    excluded = "\nCOMMENT Exclusion Volume Radius = 3.000000 [m]\nREF_FRAME"
    for tca in ("2026-07-25T00:00:00", "2026-07-26T00:00:00"):
        text = made_cdm(tca=tca).replace("HBR", "").replace("\nREF_FRAME", excluded)
        await import_file(console.page, "a.cdm", text.encode())
    first, second = console.page.chat.transcript.entries[-2:]
    assert "2026-07-25" in first.message and "2026-07-26" in second.message
    for step in (first, second):
        use, enter = step.offers
        assert (use.arguments["hard_body_radius_m"], enter.opens_form) == (6, True)
        answer = await console.page.workbench.call(use.tool, use.arguments)
        assert answer.for_caller()["summary"]["hard_body_radius_m"] == 6
