"""Stand-in providers that replay hand-over files, refuse what theirs would, and keep a bill.

They share no code with the product.
"""

import csv
import io
import json
import math
from dataclasses import dataclass
from datetime import UTC, datetime

import botocore.session
from botocore.validate import ParamValidator

from plan_rules import seconds

DAY_S = 86_400


@dataclass
class Reservation:
    name: str
    site: str
    start_s: float
    end_s: float
    state: str = "booked"
    fee: float = 0


class Provider:
    """It bills whole minutes, and a fee for a cancellation that its own outage did not cause."""

    def __init__(self, price_per_min, fee):
        self.price_per_min, self.fee = price_per_min, fee
        self.reservations, self.outages = [], []

    def booked(self, after_s):
        return [r for r in self.reservations if r.state == "booked" and r.start_s >= after_s]

    def is_down(self, held):
        return any(
            s == held.site and a < held.end_s and b > held.start_s for s, a, b in self.outages
        )

    def reserve(self, wanted, now_s):
        assert wanted.start_s >= now_s, f"{wanted} has begun"
        assert wanted.name not in [r.name for r in self.booked(-math.inf)], f"{wanted} came twice"
        self.reservations.append(wanted)

    def cancel(self, held, now_s, *, is_shift):
        assert held.state == "booked" and held.start_s >= now_s, f"{held} cannot be cancelled"
        held.state, held.fee = "cancelled", 0 if is_shift or self.is_down(held) else self.fee

    def bill(self, month):
        own = [
            r
            for r in self.reservations
            if f"{datetime.fromtimestamp(r.start_s, UTC):%Y-%m}" == month
        ]
        flown = [r for r in own if r.state == "booked" and not self.is_down(r)]
        minutes = sum(math.ceil((r.end_s - r.start_s) / 60) for r in flown)
        return minutes * self.price_per_min + sum(r.fee for r in own)


class TableProvider(Provider):
    format = "csv"

    def receive(self, text, now_s):
        for row in csv.DictReader(io.StringIO(text)):
            if row["change"] != "new":
                [held] = [r for r in self.booked(-math.inf) if r.name == row["contact_id"]]
                self.cancel(held, now_s, is_shift=row["change"] == "shifted")
            if row["change"] != "cancelled":
                span = seconds(row["start"]), seconds(row["end"])
                self.reserve(Reservation(row["contact_id"], row["gateway"], *span), now_s)


class Aws(Provider):
    format = "aws"
    model = botocore.session.get_session().get_service_model("groundstation")

    def validate(self, operation, body):
        report = ParamValidator().validate(body, self.model.operation_model(operation).input_shape)
        assert not report.has_errors(), report.generate_report()
        assert "FILL IN" not in json.dumps(body)

    def receive(self, text, now_s):
        requests = json.loads(text)
        wanted = {body["tags"]["contact_id"] for body in requests["ReserveContact"]}
        for body in requests["CancelContact"]:
            self.validate("CancelContact", body)
            held = self.reservations[int(body["contactId"][-12:])]
            self.cancel(held, now_s + 15 * 60, is_shift=held.name in wanted)
        for body in requests["ReserveContact"]:
            self.validate("ReserveContact", body)
            start_s, end_s = seconds(body["startTime"]), seconds(body["endTime"])
            assert end_s - start_s <= 20 * 60 and end_s <= now_s + 7 * DAY_S
            self.reserve(
                Reservation(body["tags"]["contact_id"], body["groundStation"], start_s, end_s),
                now_s,
            )
            open_s = [r.end_s - r.start_s for r in self.booked(-math.inf) if r.end_s > now_s]
            assert len(open_s) <= 100 and sum(open_s) <= 1000 * 60

    def list_contacts(self, now_s):
        rows = [
            {
                "contactId": f"00000000-0000-0000-0000-{number:012}",
                "contactStatus": "SCHEDULED",
                "groundStation": held.site,
                "startTime": held.start_s,
                "endTime": held.end_s,
                "tags": {"contact_id": held.name},
            }
            for number, held in enumerate(self.reservations)
            if held.state == "booked" and held.start_s >= now_s
        ]
        return json.dumps({"contactList": rows})
