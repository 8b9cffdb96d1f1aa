from rig import EXPORTING
from subpoint.tools.builtin import tables
from subpoint.views.shell import run_and_download


async def test_a_button_gets_a_long_table_in_pieces_and_a_script_gets_its_text(
    console, screen, monkeypatch
):
    monkeypatch.setattr(tables, "_ROWS_IN_ONE_PIECE", 1000)
    await console.start()
    found = await console.handle("call", {"name": "find_passes", "arguments": {"hours": 12}})
    given = {"result": found["id"]}
    whole = await console.handle("call", {"name": "export_table", "arguments": given})
    assert "filePiece" not in screen.latest
    await run_and_download(console.page, "export_table", given)
    assert whole["text"].endswith(screen.latest["filePiece"]["data"].decode())
    assert screen.latest["fileEnd"]["name"] == whole["filename"]


async def test_a_workflow_saves_a_long_table_in_pieces(console, screen, monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_IN_ONE_PIECE", 10)
    await console.start()
    await console.handle("call", {"name": "import_workflow", "arguments": {"text": EXPORTING}})
    outcome = await run_and_download(console.page, "run_workflow", {"workflow": "Export"})
    assert not outcome.files
    assert f"It exported {screen.latest['fileEnd']['name']}" in outcome.message
