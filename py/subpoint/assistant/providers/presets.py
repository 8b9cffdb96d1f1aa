"""The providers that Settings offers, and what each needs from the operator."""

from typing import NamedTuple

from subpoint.library.settings import IN_PAGE_URL, ProviderName


class Preset(NamedTuple):
    label: str
    provider: ProviderName
    base_url: str
    advice: str


PRESETS = {
    "in-page": Preset(
        "Inside this page", "in-page", IN_PAGE_URL, "No key and no server, but it needs a GPU."
    ),
    "openai": Preset("OpenAI", "openai-responses", "https://api.openai.com/v1", "Needs a key."),
    "anthropic": Preset(
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com/v1",
        "Needs a key. Some organisations do not allow calls from a browser.",
    ),
    "gemini": Preset(
        "Gemini",
        "openai-compatible",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "Needs a key.",
    ),
    "openrouter": Preset(
        "OpenRouter", "openai-compatible", "https://openrouter.ai/api/v1", "Needs a key."
    ),
    "ollama": Preset(
        "Ollama",
        "openai-compatible",
        "http://localhost:11434/v1",
        "Set OLLAMA_ORIGINS to this page's origin, and OLLAMA_CONTEXT_LENGTH to 8192 or more.",
    ),
    "lm-studio": Preset(
        "LM Studio",
        "openai-compatible",
        "http://localhost:1234/v1",
        "Start its server with CORS on: lms server start --cors.",
    ),
    "llama-cpp": Preset(
        "llama.cpp",
        "openai-compatible",
        "http://localhost:9931/v1",
        "Older builds of llama-server listen on port 8080, and need --jinja for tool calls.",
    ),
}
