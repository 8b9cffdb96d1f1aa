"""One change to the profiles of constellations and of single satellites."""

from collections.abc import Callable, Sequence

from subpoint.scene import edits
from subpoint.scene.lookup import constellation_named, find_satellites
from subpoint.scene.profile import OwnProfile, Profile
from subpoint.scene.scene import Scene


def with_profiles(
    scene: Scene, names: Sequence[str], change: Callable[[Profile], Profile]
) -> Scene:
    """Change the named profiles. A constellation's change reaches its members' own too."""
    groups = [group for typed in names if (group := constellation_named(scene, typed))]
    singles = find_satellites(scene, [t for t in names if not constellation_named(scene, t)])
    # One whose ephemeris is in such a constellation has its profile from another.
    singles += [
        number
        for group in groups
        if group.enabled
        for number in group.elements.ids[~group.elements.is_element_set].tolist()
        if not any(scene.constellation_holding(number) is constellation for constellation in groups)
    ]
    own = dict(scene.own_profiles)
    own |= {number: scene.profile_of(number) for number in singles}
    for number, profile in own.items():
        if number in singles or any(number in group.elements.index_of for group in groups):
            own[number] = change(profile)
    for group in groups:
        scene = edits.put_constellation(scene, group.replace(profile=change(group.profile)))
    return scene.replace(
        profiles=[
            OwnProfile(satellite_id=number, profile=own[number])
            for number in sorted(own)
            if number not in scene.system.fleet.index_of
            or own[number] != scene.constellation_holding(number).profile
        ]
    )
