"""What a model is offered, and what follows a change of model."""

import json

from scripted.model import Say, results_of, tool_names, use
from subpoint.assistant.providers.failures import ContextOverflowError, ProviderError, failure
from subpoint.assistant.transcript import Answer
from subpoint.library.settings import Settings
from subpoint.tools.registry import TOOLS


async def test_with_notes_on_the_first_request_is_short_and_names_every_tool(any_chat, model, rig):
    await rig.workbench.configure({"notes": True})
    model.script = [use("find_tools", query="track_pass")]
    await any_chat.ask("hello")
    first, second = model.requests
    assert len(model.raw_requests[0]) < 50_000
    assert {"find_passes", "plan_contacts", "add_note"} <= set(tool_names(first))
    for name in [name for name, tool in TOOLS.items() if tool.reach != "operator"]:
        assert name.encode() in model.raw_requests[0]
    assert "track_pass" not in tool_names(first)
    assert "track_pass" in tool_names(second)


async def test_gemini_is_sent_no_object_without_properties_and_its_text_is_read(connect, model):
    model.script = [use("compare_scenarios", arguments='{"hours": 0.1}')]
    await connect(model="gemini-3-flash").ask("compare")

    def open_objects(node):
        inner = (
            [*node.values()] if isinstance(node, dict) else node if isinstance(node, list) else []
        )
        is_open = (
            isinstance(node, dict) and node.get("type") == "object" and not node.get("properties")
        )
        return is_open + sum(map(open_objects, inner))

    schemas = [
        tool["function"]["parameters"] for tool in json.loads(model.raw_requests[0])["tools"]
    ]
    assert open_objects([schema.get("properties", {}) for schema in schemas]) == 0
    assert "digest" in results_of(model.requests[-1])[0]


async def test_a_figure_from_the_notes_is_not_called_made_up(chat, model, rig):
    await rig.workbench.configure({"notes": True})
    await rig.call("import_notes", files={"budget.md": "- The Zanzibar lease is 4,173 euros"})
    model.script = [Say("It is 4,173 euros, and was 9,871.")]
    await chat.ask("What is the Zanzibar lease?")
    grounds = next(chat.transcript.latest(Answer)).grounds
    assert [figure for figure, ground in grounds.items() if ground is None] == ["9,871"]


def test_a_context_size_goes_with_its_model():
    small = Settings().changed({"context_tokens": 8192}).changed({"model": "small"})
    assert small.context_tokens == 8192
    assert small.changed({"model": "large"}).context_tokens is None


def test_lm_studios_context_and_anthropics_spent_quota_are_understood():
    overflow = failure(400, "Cannot truncate prompt with n_keep (35475) >= n_ctx (4096)")
    assert (type(overflow), overflow.limit_tokens) == (ContextOverflowError, 4096)
    assert (
        type(failure(429, '{"error": {"code": "enforced_spend_limit_reached"}}')) is ProviderError
    )


async def test_an_empty_answer_to_a_result_is_asked_for_once_more(chat, model):
    model.script = [use("list_scenario"), Say(""), Say("There are none.")]
    assert (await chat.ask("any what-ifs?")).text == "There are none."
