import pytest


@pytest.fixture
def rig(rig):
    rig.workbench.settings = rig.workbench.settings.changed({"notes": True})
    return rig
