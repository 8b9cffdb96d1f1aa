"""Resuming and committing on a year's operations record, beside a record of three weeks."""

import statistics

from bench.harness.catalogues import EPOCH
from bench.harness.session import Bench
from subpoint.api import Session

SATELLITES, ROUNDS = 20, 5
SITES = "name,provider,lat,lon,antennas\nSvalbard,KSAT,78.2,15.4,3\nTroll,KSAT,-72.0,2.5,2\n"


def _backup(weeks: int) -> tuple[str, int]:
    """Return a library whose record has a commit and a hand-over a week, and its contacts."""
    session, contacts = Session(author="Operator"), 0
    session.call("set_clock", time=EPOCH.replace(year=EPOCH.year - 2))
    design = {"satellites": SATELLITES, "planes": 4, "altitude_km": 550, "baseline": True}
    session.call("add_walker", name="Fleet", **design)
    session.call("import_gateways", text=SITES)
    session.call("set_provider_terms", provider="KSAT", price_per_min=10)
    for week in range(weeks):
        session.call("set_clock", time=f"+{168 * bool(week)}h")
        plan = session.call("plan_contacts", hours=168, objective="least_cost", daily_need_min=40)
        contacts += session.call("commit_plan", result=plan["id"])["new"]
        session.call("export_bookings", changes_only=True)
        session.call("delete_artifact", artifact=plan["id"])
    session.call("empty_trash")
    return session.call("backup_library")["text"], contacts


def run(bench: Bench) -> None:
    resumes_s, commits_s = {}, {}
    for weeks in (3, 53):
        backup, contacts = _backup(weeks)
        with bench.browser() as tab:
            tab.start()
            tab.call("restore_library", text=backup)
            tab.start()
            tab.call("find_passes", hours=0.1)
            resumes_s[weeks], commits_s[weeks] = tab.timed_call("resume_operations")[1], []
            for _ in range(ROUNDS):
                tab.call("set_clock", time="+24h")
                plan = tab.call("plan_contacts", hours=168)
                commits_s[weeks].append(tab.timed_call("commit_plan", result=plan["id"])[1])
            statement_s = tab.timed_call("export_statement")[1]
        bench.note(
            f"{weeks} weeks: {contacts:,} contacts, a library of {len(backup) / 1e6:.1f} MB, "
            f"resumed in {resumes_s[weeks]:.2f} s (target 2), a statement in {statement_s:.2f} s"
        )
    young_s, old_s = (statistics.median(commits_s[weeks]) for weeks in (3, 53))
    bench.row("A commit after a year", old_s, "after three weeks", young_s, within_times=1.2)
