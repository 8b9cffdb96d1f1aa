"""Puts the built site into the wheel, so that `subpoint serve` needs neither npm nor a network."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SiteHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from builder.site import build_site
        from builder.workspace import CACHE, BuildError

        try:
            site = build_site(CACHE / "wheel-site")
        except BuildError as error:
            raise SystemExit(str(error)) from None
        build_data["force_include"][str(site)] = "subpoint/site"
        for page in Path(self.root, "docs").glob("*.md"):
            build_data["force_include"][str(page)] = f"subpoint/manual/docs/{page.name}"
