"""An empty scene, and files dropped on it."""

from pathlib import Path

from rig import Rig
from subpoint.formats.intake import unpack
from subpoint.tools.files import call_for, open_file


def sample(name):
    return Path(__file__).with_name("samples").joinpath(name).read_text("utf-8")


def case(name):
    """Return a file of cases/ as the text that a drop makes of it."""
    return unpack(name, Path(__file__).with_name("cases").joinpath(name).read_bytes())[0].text


async def drop(rig, content):
    data = content.encode() if isinstance(content, str) else content
    (file,) = await open_file(rig.host, "file", data)
    tool, arguments = call_for(file)
    return await rig.call(tool, **arguments)


async def rig_with(*contents):
    rig = Rig()
    await rig.call("new_scene")
    for content in contents:
        await drop(rig, content)
    return rig
