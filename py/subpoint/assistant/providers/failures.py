"""What a provider's error means, and what to do next."""

import json
import re
from typing import Any

from subpoint.core.errors import SubpointError
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json

_OVERFLOW = re.compile(
    r"context_length_exceeded|prompt is too long|maximum context length|input token count"
    r"|exceed_context_size_error|context (window|size|length|limit)|request_too_large"
    r"|>= ?n_ctx",
    re.IGNORECASE,
)
_STATED_LIMIT = re.compile(
    r'(?:"n_ctx":\s*|maximum context length is |tokens > |tokens allowed \('
    r"|>= ?n_ctx[ :(]+|context length of (?:only )?)(\d+)",
    re.IGNORECASE,
)
_SPENT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|credit_balance"
    r"|spend_limit_reached|reached your specified (workspace )?API usage limits",
    re.I,
)
_PASSING = re.compile(r"overloaded|server_error|api_error|rate_limit|\"code\": ?(429|5\d\d)", re.I)
_RETRY_DELAY = re.compile(r'retryDelay\\?":\s*\\?"(\d+(?:\.\d+)?)s')
_UNKNOWN_PART = re.compile(r"invalid message format|unsupported content|content part", re.I)
_NO_KEY = "The server wants a key, and none is set. Give one in Settings."
_ADVICE = {
    401: "The key was refused. Check it in Settings.",
    402: "The account has no credit left.",
    403: "Access was refused. Check the key's rights; for Ollama, set OLLAMA_ORIGINS.",
    404: "Check the address (it usually ends in /v1) and the model's name in Settings.",
}


class ProviderError(SubpointError):
    """A failed request to a model. Unless a subclass says otherwise, it would fail again."""


class BusyError(ProviderError):
    """A passing failure, after which the same request may work in a moment."""

    def __init__(self, message: str, wait_s: float | None = None) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class SilenceError(ProviderError):
    """A failure in which the server stopped answering."""


class DialectError(ProviderError):
    """A refusal of the request's form, after which the next request takes another form."""


class ContextOverflowError(ProviderError):
    """A failure in which the request overflowed the model's context. A smaller one may work."""

    def __init__(self, message: str, limit_tokens: int | None = None) -> None:
        super().__init__(message)
        self.limit_tokens = limit_tokens


def cut_stream() -> ProviderError:
    return ProviderError("The model's answer broke off before its end, so no call in it was run.")


def failure(
    status: int, body: str, retry_after: str | None = None, *, has_key: bool = True
) -> ProviderError:
    """Return the error for a server's refusal. `status` is 200 for one inside a stream."""
    said = f"“{shortened(_message_in(body), 400)}”" if body.strip() else "no reason given."
    text = f"The model's server {'reported' if status == 200 else f'answered {status}'}: {said}"
    if status == 413 or (status not in (*_ADVICE, 429) and _OVERFLOW.search(body)):
        stated = _STATED_LIMIT.search(body)
        return ContextOverflowError(text, int(stated[1]) if stated else None)
    if _SPENT.search(body):
        return ProviderError(f"{text} The account's quota is spent.")
    if status in (408, 409, 429) or status >= 500 or (status == 200 and _PASSING.search(body)):
        wait = re.fullmatch(r"(\d+(?:\.\d+)?)", retry_after or "") or _RETRY_DELAY.search(body)
        return BusyError(text, float(wait[1]) if wait else None)
    return ProviderError(f"{text} {_advice(status, body, has_key)}".strip())


def _advice(status: int, body: str, has_key: bool) -> str:
    """Say what the operator can do about a refusal, or return "" if nothing is known."""
    if status == 401 and not has_key:
        return _NO_KEY
    if status == 403 and not has_key:
        return "Access was refused, and no key is set. Give one; for Ollama, set OLLAMA_ORIGINS."
    if _UNKNOWN_PART.search(body):
        return "It may take no PDFs or images. Edit the message to leave them out."
    return _ADVICE.get(status, "")


def _message_in(body: str) -> str:
    """Extract the server's own message from the JSON or HTML of a refusal."""
    try:
        found: Any = shallow_json.loads(body)
    except ValueError:
        return re.sub(r"<[^>]*>", " ", body[:4000])
    found = found[0] if isinstance(found, list) and found else found
    error = found.get("error") or found if isinstance(found, dict) else found
    if not isinstance(error, dict):
        return error if isinstance(error, str) else body
    message, metadata = error.get("message"), error.get("metadata")
    message = message if isinstance(message, str) and message else body
    # OpenRouter says only "Provider returned error", and passes the provider's own answer along.
    if isinstance(metadata, dict) and (raw := metadata.get("raw")):
        return f"{message}: {_message_in(raw if isinstance(raw, str) else json.dumps(raw))}"
    return message
