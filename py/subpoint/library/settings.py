"""The operator's settings. No tool can read or change them."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from subpoint.core.errors import DamagedError
from subpoint.core.limits import MOST_WORKERS
from subpoint.core.values import Moment
from subpoint.library.records import MIGRATIONS, Record, fields_added, restore
from subpoint.library.store import Store

ProviderName = Literal["openai-compatible", "openai-responses", "anthropic", "in-page"]

IN_PAGE_URL = "page://model"
"""The address of the provider "in-page". No request to it reaches a network."""

_KEY = "settings"
_IN_PAGE_TOKENS = 8192
_GROUPED = re.compile(r"\d{1,3}([.,'_]\d{3})+")
_SUFFIXED = re.compile(r"(\d+(?:[.,]\d+)?)([km])")


class Settings(Record):
    format: Literal["subpoint.settings"] = "subpoint.settings"
    version: int = 4
    provider: ProviderName = "openai-compatible"
    base_url: str = ""
    model: str = ""
    api_key: str = Field("", repr=False)
    other_keys: dict[str, str] = Field({}, repr=False)
    """These are the keys that were given for other addresses than the present one, by origin."""
    remember_key: bool = False
    context_tokens: int | None = Field(None, ge=2_000, le=100_000_000)
    workspace_id: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,100}$")
    """The workspace's id, which Anthropic requires with a key that spans workspaces."""
    workers: int | None = Field(None, ge=1, le=MOST_WORKERS)
    """The most workers that long work may use, or None to follow the cores and the memory."""
    notes: bool = False
    agents: bool = False
    """Whether an agent in this browser is offered the tools."""
    author: str = Field("", max_length=80)
    """The name under which this operator's commits, marks and hand-overs are recorded."""
    theme: Literal["system", "dark", "light"] = "system"
    time_zone: str = Field("UTC", max_length=80)
    """The zone in which times are shown and typed. All that is stored stays in UTC."""
    last_backup: Moment | None = None

    @field_validator("base_url")
    @classmethod
    def _is_web_address(cls, address: str) -> str:
        """Return a server's base URL less any endpoint's path, or refuse one that is not plain."""
        address = address.strip().rstrip("/")
        if address == IN_PAGE_URL:
            return address
        for endpoint in ("/chat/completions", "/responses", "/messages"):
            address = address.removesuffix(endpoint)
        parts = urlsplit(address)
        if address and (parts.scheme not in ("http", "https") or not parts.hostname):
            raise ValueError("write a whole address, such as http://localhost:11434/v1")
        if parts.username or parts.query or parts.fragment:
            raise ValueError("an address holds no password, ? or #. The key has a field of its own")
        return address

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: str) -> str:
        """Return the API key trimmed, refusing characters that an HTTP header cannot carry."""
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("it holds a character that no key has. Copy it again")
        return key

    @field_validator("context_tokens", mode="before")
    @classmethod
    def _as_people_write_it(cls, given: Any) -> Any:
        """Read a count of tokens such as 8192, 32k or 1M. In 2k, 4k … 64k, a k is 1,024."""
        if not isinstance(given, str):
            return given
        text = "".join(given.lower().split()).removesuffix("tokens")
        if suffixed := _SUFFIXED.fullmatch(text):
            number = float(suffixed[1].replace(",", "."))
            # "8k" is 8,192, but "128k" and "200k" are often round. The smaller reading is safe.
            thousand = 1024 if number in (2, 4, 8, 16, 32, 64) else 1000
            return int(number * (thousand if suffixed[2] == "k" else 1_000_000))
        if text and not (text.isdecimal() or _GROUPED.fullmatch(text)):
            raise ValueError("write a number of tokens, such as 8192, 32k or 1M")
        return int(re.sub(r"\D", "", text)) if text else None

    @property
    def has_model(self) -> bool:
        return bool(self.base_url and self.model)

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """Return the changed settings. A key stays with the address that it was given for."""
        blank = {"api_key": "", "base_url": "", "model": "", "workspace_id": ""}
        new = self.replace(**{k: blank.get(k) if v is None else v for k, v in changes.items()})
        if self.model not in ("", new.model) and "context_tokens" not in changes:
            # A context size belongs to the model that it was given for.
            new = new.replace(context_tokens=None)
        if new.provider == "in-page" and "provider" not in changes and new.base_url != IN_PAGE_URL:
            new = new.replace(provider="openai-compatible")
        elif new.provider == "in-page":
            tokens = new.context_tokens
            # A server's context may be far more than a page has memory for.
            if self.provider != "in-page" and "context_tokens" not in changes:
                tokens = None
            new = new.replace(base_url=IN_PAGE_URL, context_tokens=tokens or _IN_PAGE_TOKENS)
        elif new.base_url == IN_PAGE_URL:
            new = new.replace(base_url="")
        old_origin, origin = _origin(self.base_url), _origin(new.base_url)
        if origin == old_origin:
            return new
        # A key that was given before any address is for the first one.
        keys = self.other_keys | ({old_origin or origin: self.api_key} if self.api_key else {})
        key = keys.pop(origin, "")
        return new.replace(api_key=new.api_key if "api_key" in changes else key, other_keys=keys)


def _origin(address: str) -> str:
    return "://".join(urlsplit(address)[:2]) if address else ""


MIGRATIONS["subpoint.settings", 1] = MIGRATIONS["subpoint.settings", 2] = fields_added
MIGRATIONS["subpoint.settings", 3] = fields_added


async def load_settings(store: Store) -> tuple[Settings, str]:
    """Return the settings, and the reason if the stored ones could not be opened."""
    [row] = await store.get([_KEY])
    try:
        return restore(Settings, row.text) if row else Settings(), ""
    except DamagedError as error:
        return Settings(), f"The stored settings cannot be opened, so the defaults apply. {error}"


async def save_settings(store: Store, old: Settings, new: Settings) -> Settings:
    """Write only what changed, so that another tab's changes stay. Return what is now stored."""
    stored, damage = await load_settings(store)
    changes = {name: value for name, value in new if value != getattr(old, name)}
    if changes.keys() & {"base_url", "api_key", "remember_key"}:
        # These belong together: a key must never be stored beside another tab's address.
        together = ("provider", "base_url", "model", "api_key", "other_keys", "remember_key")
        changes |= {name: getattr(new, name) for name in together}
    merged = stored.replace(**changes)
    kept = merged if merged.remember_key else merged.replace(api_key="", other_keys={})
    writes: dict[str, str | None] = {_KEY: kept.model_dump_json()}
    if damage and (row := (await store.get([_KEY]))[0]):
        writes[f"{_KEY}-unreadable"] = row.text
    await store.commit(writes)
    return kept


async def clear_settings(store: Store) -> None:
    await store.commit(dict.fromkeys(await store.keys(_KEY)))
