"""The public benchmark's cases, loaded into a scene through the tools."""

STARTS = {
    "medium-1": "2026-04-14T04:00:00Z",
    "medium-2": "2026-04-14T08:00:00Z",
    "medium-3": "2026-04-14T10:00:00Z",
    "hard-1": "2026-04-14T04:00:00Z",
}
TRIAL_SHARES = {"medium-1": 0.8344, "medium-2": 0.7497, "medium-3": 0.7681, "hard-1": 0.8566}


def calls_to_load(folder):
    """List the calls that build a case's scene. The benchmark needs no light."""
    return [
        ("new_scene", {}),
        ("import_elements", {"text": (folder / "fleet.tle").read_text(), "constellation": "Fleet"}),
        ("import_hardware", {"text": (folder / "satellites.csv").read_text()}),
        ("set_payload", {"satellites": ["Fleet"], "min_sun_deg": -90}),
        ("import_targets", {"text": (folder / "targets.csv").read_text()}),
    ]


def arguments_of(case):
    return {"start": STARTS[case], "hours": 12, "step_s": 5}
