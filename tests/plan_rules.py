"""Checks a published plan against the rules. It shares no code with the planner.

It reads the scene's plain fields, takes passes from `find_passes`, and compares every pair.
"""

import math
from collections import defaultdict
from datetime import datetime


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def with_seconds(rows):
    return [row | {"from": seconds(row["start"]), "to": seconds(row["end"])} for row in rows]


class Rules:
    """`passes` are the rows of `find_passes`, and `given` the plan's arguments."""

    def __init__(self, scene, passes, **given):
        self.scene, self.given = scene, given
        self.gateways = {scene.gateway_labels[each.id]: each for each in scene.gateways}
        self.passes = defaultdict(list)
        for row in passes:
            span = seconds(row["aos"]), seconds(row["los"])
            self.passes[row["satellite_id"], row["gateway"]].append(span)

    def constellation(self, number):
        return next(c for c in self.scene.constellations if number in c.elements.index_of)

    def profile(self, number):
        own = [each.profile for each in self.scene.profiles if each.satellite_id == number]
        return own[0] if own else self.constellation(number).profile

    def margins(self, gateway):
        return [self.given.get(name, getattr(gateway, name)) for name in ("setup_s", "teardown_s")]

    def faults(self, contacts):
        """Of rows that went through `with_seconds`."""
        found = [(fault, row) for row in contacts for fault in self.faults_of_one(row)]
        found += self.faults_together(contacts)
        found += self.faults_of_notice(contacts)
        if len({row["contact_id"] for row in contacts}) < len(contacts):
            found.append(("two contacts share an id", None))
        return found

    def open_from(self, gateway):
        """Return the end of its notice period, for a plan that was given `as_of`."""
        is_due = gateway.notice_s and "as_of" in self.given
        return seconds(self.given["as_of"]) + gateway.notice_s if is_due else -math.inf

    def faults_of_notice(self, contacts):
        """Inside a notice period the plan is the committed one, less what an outage takes."""
        labels, start = (
            self.scene.gateway_labels,
            self.given.get("start") or self.given.get("as_of"),
        )
        was = {
            (c.satellite_id, labels[c.gateway], c.antenna, c.start_s, c.end_s)
            for c in (self.scene.plan.booked if self.scene.plan and start else ())
            if c.gateway in labels
            and seconds(start) <= c.start_s < self.open_from(self.gateways[labels[c.gateway]])
        }
        now = {
            tuple(row[key] for key in ("satellite_id", "gateway", "antenna", "from", "to"))
            for row in contacts
            if row["from"] < self.open_from(self.gateways[row["gateway"]])
            and row["status"] == "planned"
        }
        if not self.scene.mutations:
            return [("changed at short notice", each) for each in sorted(was ^ now)]
        return [
            ("booked at short notice", each)
            for each in now
            if not any(w[:3] == each[:3] and w[3] <= each[3] and each[4] <= w[4] for w in was)
        ]

    def bill(self, contacts, hours):
        """Of gateways that all have prices, for a window in a month of 31 days."""
        total, billed_min = 0, defaultdict(float)
        for row in contacts:
            gateway, minutes = self.gateways[row["gateway"]], (row["to"] - row["from"]) / 60
            minutes = max(math.ceil(minutes) if gateway.round_up else minutes, gateway.minimum_min)
            total += gateway.price_per_pass + gateway.price_per_min * minutes
            billed_min[gateway.provider or gateway.id] += minutes
        for name in {each.provider or each.id for each in self.scene.gateways}:
            own = [each for each in self.scene.gateways if name == (each.provider or each.id)]
            share_min = round(60 * own[0].committed_min_per_month * hours / 24 / 31) / 60
            total += min(each.price_per_min for each in own) * max(0, share_min - billed_min[name])
        return total

    def faults_of_one(self, row):
        gateway, number = self.gateways[row["gateway"]], row["satellite_id"]
        start, end = row["from"], row["to"]
        # Pass edges are published to a tenth of a second.
        spans = self.passes[number, row["gateway"]]
        committed = {c.contact_id for c in self.scene.plan.contacts} if self.scene.plan else ()
        slack = 0.051 + (self.given.get("tolerance_s", 0) if row["contact_id"] in committed else 0)
        is_too_late = gateway.provider == "AWS" and start < self.given.get("now_s", 0) + 900
        if row["contact_id"] in committed and (start < self.open_from(gateway) or is_too_late):
            slack += end - start
        if not any(aos - slack <= start and end <= los + slack for aos, los in spans):
            yield "out of view"
        if end - start < self.given.get("min_contact_s", 60) and row["status"] == "planned":
            yield "too short"
        if gateway.id not in (self.constellation(number).gateways or [gateway.id]):
            yield "gateway not allowed"
        if row["rate_mbps"] != self.rate(number, gateway, row["band"]):
            yield "wrong band or rate"
        here = [m for m in self.scene.mutations if getattr(m, "gateway", None) == gateway.id]
        if not 1 <= row["antenna"] <= gateway.antennas + sum(getattr(m, "change", 0) for m in here):
            yield "no such antenna"
        for outage in here:
            if outage.kind == "antenna_outage" and outage.antenna == row["antenna"]:
                down_from, down_to = outage.interval
                if start < down_to and end > down_from:
                    yield "antenna down"
        yield from self.faults_with_windows(row, gateway)

    def faults_with_windows(self, row, gateway):
        setup_s, teardown_s = self.margins(gateway)
        start, end, number = row["from"], row["to"], row["satellite_id"]
        windows = [each for each in self.scene.windows if each.gateway == gateway.id]
        is_offered = not any(each.kind == "offered" for each in windows)
        for each in windows:
            if each.antenna not in (None, row["antenna"]):
                continue
            touches = start - setup_s < each.end_s and end + teardown_s > each.start_s
            is_its_own = each.satellite_id == number
            if touches and (each.kind == "busy" or (each.kind == "booked" and not is_its_own)):
                yield "antenna taken"
            if each.kind == "barred" and is_its_own and start < each.end_s and end > each.start_s:
                yield "barred"
            if each.kind in ("offered", "booked") and is_its_own:
                is_offered |= each.start_s <= start and end <= each.end_s
            if each.kind == "offered" and each.satellite_id is None:
                is_offered |= each.start_s <= start - setup_s and end + teardown_s <= each.end_s
        if not is_offered:
            yield "not offered"

    def rate(self, number, gateway, band):
        radios = {each.band: each.rate_mbps for each in self.profile(number).radios}
        bands = {each.name: each.rate_mbps for each in gateway.bands}
        if any(side and band not in side for side in (radios, bands)):
            return "no shared band"
        stated = filter(None, (radios[band], bands.get(band))) if radios else ()
        return min(stated, default=None)

    def faults_together(self, contacts):
        found, sharing, sent_s = [], defaultdict(list), defaultdict(float)
        for row in contacts:
            sharing["satellite", row["satellite_id"]].append(row)
            sharing["antenna", row["gateway"], row["antenna"]].append(row)
        for (what, *key), rows in sharing.items():
            apart_s = sum(self.margins(self.gateways[key[0]])) if what == "antenna" else 0
            for place, one in enumerate(rows):
                for other in rows[:place]:
                    if max(one["from"] - other["to"], other["from"] - one["to"]) < apart_s:
                        found.append((f"{what} used twice", one))
        for row in contacts:
            number = row["satellite_id"]
            for radio in self.profile(number).radios:
                if radio.band == row["band"] and radio.transmit_min_per_orbit:
                    elements = self.constellation(number).elements
                    own = elements.rows[elements.index_of[number]]
                    epoch, period = (
                        round(own["epoch_us"] / 1e6),
                        round(86_400 / own["mean_motion_rev_day"]),
                    )
                    first, last = (int((row[edge] - epoch) // period) for edge in ("from", "to"))
                    for orbit in range(first, last + 1):
                        begins = epoch + orbit * period
                        key = number, radio.band, orbit
                        sent_s[key] += min(row["to"], begins + period) - max(row["from"], begins)
                        if sent_s[key] > 60 * radio.transmit_min_per_orbit:
                            found.append(("transmits too long", row))
        return found
