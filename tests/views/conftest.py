"""The page's Python with no browser: what it would send is kept instead."""

import pytest

from rig import StillHost
from subpoint.library.store import MemoryStore
from subpoint.views.console import Console


class KeptScreen:
    def __init__(self):
        self.latest = {}

    def send(self, name, payload=None):
        self.latest[payload["id"] if name == "region" else name] = payload

    async def ask(self, name, payload=None):
        self.send(name, payload)


@pytest.fixture
def screen():
    return KeptScreen()


@pytest.fixture
def console(screen):
    return Console(StillHost(), MemoryStore(), None, screen)
