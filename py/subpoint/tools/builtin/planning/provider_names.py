"""The names under which providers know our satellites and their own stations."""

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import GatewayName, ProviderName, SatelliteName
from subpoint.core.wording import counted
from subpoint.formats.remarks import Remarks
from subpoint.formats.tables.delimited import Ranks, find_sheet, header_words, ranked_spellings
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import tidied
from subpoint.scene.bookings import ProviderAlias
from subpoint.scene.lookup import find_gateway, find_provider, find_satellite, folded
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.builtin.source import Source, import_outcome
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_RANKS = ranked_spellings(
    {
        "satellite": ("satelliteid norad noradid", "satellite sat spacecraft"),
        "gateway": ("gateway station site",),
        "antenna": ("antenna dish",),
        "name": ("name alias providername theirname", "satellitearn arn groundstation"),
        "mission_profile": ("missionprofile missionprofilearn profile",),
    }
)
_NONE = "none"


class ProviderNames(Source):
    provider: ProviderName
    satellite: SatelliteName | None = None
    gateway: GatewayName | None = None
    antenna: int | None = argument(None, ge=1, description="Of that gateway.", needs="gateway")
    name: str | None = argument(
        None,
        "Their name",
        description='For that satellite or gateway, such as its ARN or "Ohio 1". Or "none".',
        synonyms="as, calls it",
    )
    mission_profile: str | None = argument(
        None,
        description='AWS\'s ARN for that satellite, gateway or pair, or of all. Or "none".',
        synonyms="mission profile",
    )


@tool(GROUP, "A provider's names", edits=True, verb="Save", listed_under="set_gateway_terms")
async def set_provider_names(context: Context, args: ProviderNames) -> Outcome:
    """Say what a provider calls a satellite, a gateway or an antenna, for hand-overs and its lists.

    For many, give a table with the columns satellite, gateway, name and mission_profile.

    Synonyms: ARN, mission profile, provider name, provider calls, alias, satellite ARN
    Examples: Set the satellite ARNs
    """
    scene, remarks = context.scene, Remarks()
    provider = find_provider(scene, args.provider)
    aliases = {alias.key: alias for alias in scene.aliases}

    def enter(row: dict[str, str]) -> None:
        subject = _subject(scene, provider, row)
        key = subject.key
        given = {n: row[n].strip() for n in ("name", "mission_profile") if row.get(n)}
        if not given:
            raise InputError("Give the provider's name for it, or a mission profile.")
        texts = {name: "" if text.lower() == _NONE else text for name, text in given.items()}
        aliases[key] = aliases.get(key, subject).replace(**texts)

    rows = _rows(args.content(context), remarks) if args.text or args.attachment else []
    entered = 0
    for line, row in rows:
        with remarks.rejecting(line):
            enter(row)
            entered += 1
    if not (args.text or args.attachment):
        enter(args.model_dump(exclude_none=True))
    elif not entered:
        raise remarks.nothing_read("name")
    kept = [alias for alias in aliases.values() if alias.name or alias.mission_profile]
    own = [alias for alias in kept if folded(alias.provider) == folded(provider)]
    message = f"{provider} has {counted(len(own), 'entry', 'entries')} of names and profiles."
    data = {"names": [alias.model_dump(exclude_defaults=True) for alias in own]}
    lines, scene = [_described(scene, alias) for alias in own], scene.replace(aliases=kept)
    return import_outcome(scene, remarks.rejected, message, data, lines, remarks.all_warnings)


def _subject(scene: Scene, provider: str, row: dict[str, str]) -> ProviderAlias:
    """Return an alias without a name for the satellite, gateway or antenna that a row is about."""
    satellite, gateway = row.get("satellite"), row.get("gateway")
    if row.get("name") and bool(satellite) == bool(gateway):
        raise InputError("A name is for one satellite or for one gateway. Say which.")
    own = [g for g in scene.gateways if folded(g.provider) == folded(provider)]
    named = [site for site in own if gateway and folded(site.name) == folded(gateway)]
    site = named[0] if len(named) == 1 else find_gateway(scene, gateway) if gateway else None
    if site and site not in own:
        raise InputError(f"{site.name} is not one of {provider}'s gateways.")
    antenna = str(row.get("antenna") or "")
    if antenna and not (site and antenna.isdecimal() and 0 < int(antenna) <= site.antennas):
        raise InputError("An antenna is a number, of one that its gateway has.")
    return ProviderAlias(
        antenna=int(antenna) if antenna else None,
        provider=provider,
        satellite_id=find_satellite(scene, satellite) if satellite else None,
        gateway=site.id if site else None,
    )


def _described(scene: Scene, alias: ProviderAlias) -> str:
    """Say in a line what a provider calls a satellite, a gateway or an antenna."""
    subjects = alias.satellite_id, scene.gateway_labels.get(alias.gateway or "", alias.gateway)
    subject = " at ".join(str(subject) for subject in subjects if subject) or "Every contact"
    subject += f", antenna {alias.antenna}" if alias.antenna else ""
    return f"{subject}: {', under '.join(filter(None, (alias.name, alias.mission_profile)))}"


def _ranks(header: str) -> Ranks:
    key = "".join(header_words(header))
    return {field: spellings[key] for field, spellings in _RANKS.items() if key in spellings}


def _rows(text: str, remarks: Remarks) -> list[tuple[int, dict[str, str]]]:
    """Read a table of a provider's names as the line and the cells of each row."""
    sheet = find_sheet(tidied(text), _ranks)
    found = sheet.columns(_ranks, list(_RANKS), ()) if sheet else {}
    if not sheet or not found.keys() & {"name", "mission_profile"}:
        raise InputError("The table needs the columns satellite or gateway, and name.")
    remarks.leave_unread(sheet.others(found.values()))
    return [
        (line, {field: plain_text(cells[column]) for field, column in found.items()})
        for line, cells in sheet.rows(remarks)
    ]
