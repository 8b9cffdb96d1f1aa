import pytest

from scripted.model import PROVIDERS, ScriptedModel
from subpoint.assistant import endpoint
from subpoint.assistant.conversation import Conversation


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    assert not scripted.violations


@pytest.fixture
def connect(rig, model, monkeypatch):
    monkeypatch.setattr(endpoint, "BACKOFF_S", (0.001,) * 3)

    def connected(workbench=rig.workbench, **settings):
        address = {
            "base_url": "http://127.0.0.1:1/v1",
            "model": "scripted",
            "api_key": "sk-secret-key",
        }
        workbench.settings = workbench.settings.changed(address | settings)
        return Conversation(workbench, model)

    return connected


@pytest.fixture
def chat(connect):
    return connect()


@pytest.fixture(params=PROVIDERS)
def any_chat(request, connect):
    return connect(provider=request.param)
