"""Each image's way from request to ground, and what an outage does to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from subpoint.analysis.imaging.mission import Mission
from subpoint.analysis.phrases import minutes_text
from subpoint.analysis.study import Study, satellite_columns
from subpoint.core.constants import Flags, Floats
from subpoint.core.intervals import meets
from subpoint.core.wording import counted
from subpoint.planning.imaging.downlink import ImageDownlink
from subpoint.planning.model.network import MEGABITS_IN_GB, Contact, Network
from subpoint.planning.solvers.most_data import by_satellite
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.imaging import CommittedImage

_NOTICEABLE_S = 1


class Deliveries(NamedTuple):
    """The images that are taken or aboard in a window, by satellite and time."""

    images: list[CommittedImage]
    is_stored: Flags
    delivered_s: Floats
    """This is NaN for an image that is not on the ground by the window's end."""

    @classmethod
    def of(
        cls, images: Mapping[int, Sequence[CommittedImage]], downlinks: Mapping[int, ImageDownlink]
    ) -> "Deliveries":
        """Follow each satellite's images through its downlink, omitting those outside its span."""
        listed, stored, delivered_s = [], [np.zeros(0, bool)], [np.zeros(0)]
        for satellite, downlink in sorted(downlinks.items()):
            end_s = downlink.origin_s + downlink.phases[-1][0] + 1
            own = [
                image
                for image in images.get(satellite, ())
                if downlink.origin_s - 1 <= image.start_s and image.end_s <= end_s
            ]
            is_stored, at_s = downlink.deliveries(own)
            listed += own
            stored.append(is_stored)
            delivered_s.append(at_s)
        return cls(listed, np.concatenate(stored), np.concatenate(delivered_s))

    def take(self, is_kept: Flags) -> "Deliveries":
        images = [image for image, keep in zip(self.images, is_kept, strict=True) if keep]
        return Deliveries(images, self.is_stored[is_kept], self.delivered_s[is_kept])

    @property
    def delivered(self) -> int:
        return int(np.isfinite(self.delivered_s).sum())


def deliveries_of(mission: Mission) -> Deliveries:
    """Return the deliveries of a mission's images, less those made before the window."""
    found = Deliveries.of(mission.images, mission.downlinks)
    return found.take(~(found.delivered_s < mission.study.start_s))


def _requested_s(study: Study, images: Sequence[CommittedImage]) -> Floats:
    """Return when each image was asked for: at its target's earliest, or the window's start."""
    targets, times_s = study.scene.targets, []
    for image in images:
        index = image.target_in(targets) if targets else None
        earliest_s = targets.earliest_s[index] if targets and index is not None else None
        times_s.append(min(study.start_s, image.start_s) if earliest_s is None else earliest_s)
    return np.array(times_s, np.float64)


def _image_columns(study: Study, images: Sequence[CommittedImage]) -> list[table.Column]:
    """Return the columns that identify each image: its target, satellite and start."""
    satellite = np.array([study.fleet.index_of[image.satellite_id] for image in images], np.intp)
    return [
        table.texts("target", "Target", [image.target for image in images]),
        *satellite_columns(study, satellite),
        table.times("start", "Taken", [image.start_s for image in images]),
    ]


def delivery_figures(study: Study, deliveries: Deliveries) -> list[Figure]:
    """Return the count of delivered images, and their times from request to ground."""
    waits_min = (deliveries.delivered_s - _requested_s(study, deliveries.images)) / 60
    known_min = waits_min[np.isfinite(waits_min)]
    median, longest = (float(f(known_min)) if len(known_min) else None for f in (np.median, np.max))
    return [
        Figure.of("images_delivered", "Images delivered", deliveries.delivered),
        Figure.of("request_to_ground_p50_min", "Request to ground, median", median, "min", 1),
        Figure.of("request_to_ground_max_min", "Request to ground, longest", longest, "min", 1),
    ]


def delivery_sentence(study: Study, deliveries: Deliveries) -> str:
    """Say how many images reach the ground, and their median delay from the request."""
    count, median = len(deliveries.images), delivery_figures(study, deliveries)[1].value
    waited = "" if median is None else f", {minutes_text(median)} after their request at the median"
    reach = "reaches" if deliveries.delivered == 1 else "reach"
    return f"{deliveries.delivered:,} of {counted(count, 'image')} {reach} the ground{waited}."


def deliveries_table(mission: Mission, deliveries: Deliveries, name: str) -> table.Table:
    """Tabulate whether each image is delivered, aboard or dropped, with its delays and size."""
    study, images, delivered_s = mission.study, deliveries.images, deliveries.delivered_s
    requested_s, end_s = _requested_s(study, images), np.array([image.end_s for image in images])
    megabits = [
        (image.end_s - image.start_s)
        * mission.downlinks[study.fleet.index_of[image.satellite_id]].image_mbps
        for image in images
    ]
    fate = np.where(deliveries.is_stored, np.isnan(delivered_s), 2)
    columns = [
        *_image_columns(study, images),
        table.categories("status", "Status", fate, ("Delivered", "Still aboard", "Dropped")),
        table.times("requested", "Requested", requested_s),
        table.times("delivered", "On the ground", delivered_s),
        table.numbers(
            "request_to_ground_min", "Request to ground", (delivered_s - requested_s) / 60, "min", 1
        ),
        table.numbers("aboard_min", "Time aboard", (delivered_s - end_s) / 60, "min", 1),
        table.numbers("data_gb", "Data", np.array(megabits) / MEGABITS_IN_GB, "GB", 3),
    ]
    return table.Table(name, "Images to the ground", columns).sorted_by("start", "target")


def images_in_an_outage(
    mission: Mission, network: Network, unchanged: Sequence[Contact], replanned: Sequence[Contact]
) -> Findings:
    """Follow the baseline's images through two plans of the network that has the outage.

    An image is lost if its satellite is down or gone, or if the recorder has no room for it. It is
    late if it arrives later than in the baseline, or no longer within the window.
    """
    before = deliveries_of(mission)
    left_s, left_lost = _through(mission, before, network, unchanged)
    after_s, is_lost = _through(mission, before, network, replanned)

    def are_late(at_s: Floats, lost: Flags) -> Flags:
        was_down = np.isfinite(before.delivered_s)
        return np.asarray(was_down & ~lost & ~(at_s < before.delivered_s + _NOTICEABLE_S))

    is_late, was_late = are_late(after_s, is_lost), are_late(left_s, left_lost)
    delay_min = np.where(is_late, after_s - before.delivered_s, np.nan) / 60
    columns = [
        *_image_columns(mission.study, before.images),
        table.categories(
            "status", "Re-planned", is_late + 2 * is_lost, ("On time", "Late", "Lost")
        ),
        table.numbers("delay_min", "Delay", delay_min, "min", 1),
        table.times("baseline", "Down, baseline", before.delivered_s),
        table.times("unchanged", "Down, plan unchanged", left_s),
        table.times("replanned", "Down, re-planned", after_s),
    ]
    rows = table.Table("images", "Images late or lost", columns)
    rows = rows.take(is_late | is_lost | was_late | left_lost).sorted_by("start", "target")
    late, lost, count = int(is_late.sum()), int(is_lost.sum()), len(before.images)
    longest = (
        f" The longest delay is {minutes_text(np.nanmax(delay_min))}."
        if np.isfinite(delay_min).any()
        else ""
    )
    if unfinished := int((is_late & np.isnan(after_s)).sum()):
        longest += f" Still aboard at the window's end: {unfinished:,}."
    of_all = f"Of {counted(count, 'image')}"
    finding = f" {of_all}, {late:,} {'is' if late == 1 else 'are'} then late and {lost:,} lost."
    text = (
        f"{of_all}, {was_late.sum():,} would be late and {left_lost.sum():,} lost with the "
        f"contacts unchanged, and {late:,} and {lost:,} after re-planning them.{longest}"
    )
    figures = [
        Figure.of("images_late", "Images late", late),
        Figure.of("images_lost", "Images lost", lost),
    ]
    insight = Insight(title="Images", text=text, tone="caution" if late or lost else "note")
    return Findings(finding if late or lost else "", figures, [rows], insights=[insight])


def _through(
    mission: Mission, before: Deliveries, network: Network, contacts: Sequence[Contact]
) -> tuple[Floats, Flags]:
    """Return when each of the images arrives with these contacts, and which are lost."""
    scope, own = network.scope, by_satellite(contacts)
    images, downlinks = {}, {}
    for old_index, downlink in mission.downlinks.items():
        satellite = scope.fleet.index_of.get(int(mission.study.fleet.ids[old_index]))
        if satellite is not None:
            down = scope.satellite_downtime.get(satellite, ())
            downlinks[satellite] = downlink.with_contacts(
                network, satellite, own.get(satellite, ())
            )
            images[satellite] = [
                image
                for image in mission.images.get(old_index, ())
                if not meets(down, *image.span_s)
            ]
    after = Deliveries.of(images, downlinks)
    kept = after.take(after.is_stored)
    arrival_s = dict(zip(kept.images, kept.delivered_s.tolist(), strict=True))
    is_gone = np.array([image not in arrival_s for image in before.images], bool)
    return np.array([arrival_s.get(i, np.nan) for i in before.images]), is_gone & before.is_stored
