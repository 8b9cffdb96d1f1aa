"""`subpoint mcp`, driven by the SDK's own client."""

import asyncio
import base64
import json
import sys

import pytest

from rig import ISS, NOON, Rig

pytestmark = pytest.mark.native


def said(result):
    return json.loads(result.content[0].text)


async def test_an_agent_works_through_the_server_and_only_in_its_folder(tmp_path):
    from mcp import Client, StdioServerParameters

    folder = tmp_path / "given"
    folder.mkdir()
    (folder / "station.tle").write_text(ISS)
    (tmp_path / "other.tle").write_text(ISS)
    (folder / "link.tle").symlink_to(tmp_path / "other.tle")
    command = ["-c", "import sys, subpoint.cli as cli; sys.exit(cli.main())", "mcp"]
    flags = ["--folder", str(folder), "--preset", "starter", "--clock", NOON.isoformat()]
    async with Client(
        StdioServerParameters(command=sys.executable, args=command + flags)
    ) as client:
        listed = await client.list_tools()
        tools = {tool.name: tool for tool in listed.tools}
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) < 40_000
        assert {"new_scene", "set_clock", "find_passes"} <= tools.keys()
        assert tools["find_passes"].annotations.read_only_hint
        assert tools["new_scene"].annotations.destructive_hint

        passes = await client.call_tool("find_passes", {"hours": 0.5})
        assert said(passes)["digest"] == (await Rig().call("find_passes", hours=0.5))["digest"]
        assert base64.b64decode(passes.content[1].data).startswith(b"\x89PNG")
        await client.call_tool("export_table", {"result": "latest"})
        assert "aos" in next(folder.glob("passes*.csv")).read_text()

        found = said(await client.call_tool("find_tools", {"query": "lose a plane"}))
        assert found["tools"][0]["name"] == "lose_plane" not in tools
        call = {"name": "lose_plane", "arguments": {"constellation": "Polar", "plane": 1}}
        assert not (await client.call_tool("call_tool", call)).is_error

        assert not (await client.call_tool("open_file", {"path": "station.tle"})).is_error
        for path in ("../other.tle", str(tmp_path / "other.tle"), "link.tle"):
            for tool, key in (("open_file", "path"), ("import_elements", "attachment")):
                refused = await client.call_tool(tool, {key: path})
                assert "outside the folder" in said(refused)["error"]

        has_begun = asyncio.Event()

        async def on_progress(*report):
            has_begun.set()

        long = {"hours": 700, "grid_deg": 4}
        work = asyncio.ensure_future(client.call_tool("coverage", long, None, on_progress))
        await has_begun.wait()
        work.cancel()
        latest = said(await client.call_tool("read_table", {"result": "latest", "limit": 1}))
        assert latest["result"] == said(passes)["id"]
