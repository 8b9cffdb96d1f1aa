"""An agent in the browser, by WebMCP, with Playwright as its client."""

import json

from browser.hands import expect, last_step, press


def test_an_agent_has_the_tools_while_the_switch_is_on(console):
    page = console.page
    assert page.webmcp.tools() == []
    console.configure(agents=True, notes=True)
    names = {tool["name"] for tool in page.webmcp.tools()}
    assert {"find_passes", "find_tools", "call_tool"} <= names
    assert not [name for name in names if "note" in name]

    text, picture, *_ = page.webmcp.call_tool("find_passes", {"hours": 0.5})["content"]
    assert json.loads(text["text"])["digest"]
    assert picture["mimeType"] == "image/png"
    expect(last_step(page)).to_contain_text("Your agent")
    assert page.webmcp.call_tool("call_tool", {"name": "list_notes"})["isError"]

    console.call("save_scenario", name="Kept")
    page.evaluate(
        """async () => {
          const tool = (await document.modelContext.getTools()).find((t) => t.name === "call_tool");
          const input = { name: "delete_artifact", arguments: { artifact: "Kept" } };
          document.modelContext.executeTool(tool, input);
        }"""
    )
    press(last_step(page), "Decline")
    expect(last_step(page)).to_contain_text("did not approve")
    assert [saved["name"] for saved in console.call("list_scenarios")["scenarios"]] == ["Kept"]

    console.configure(agents=False)
    assert page.webmcp.tools() == []
