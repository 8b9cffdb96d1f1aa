"""A real Dask cluster on loopback, with worker processes."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

from subpoint.api import Session, SubpointError

pytestmark = pytest.mark.native

SWEEP = {"analysis": "coverage", "planes": [2, 3, 4], "altitudes_km": [600, 900], "hours": 2}
# What is tested is the spreading, so a coarse grid does as well as a fine one.
SWEEP |= {"arguments": {"grid_deg": 15}}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as made:
        yield made


def starter(**options):
    session = Session(**options)
    session.call("set_clock", time="2026-07-24")
    session.call("new_scene", preset="starter")
    return session


def test_a_sweep_gives_the_serial_digest(cluster):
    spread = starter(scheduler=cluster.scheduler_address).analyse("sweep", **SWEEP)
    assert spread.digest == starter().analyse("sweep", **SWEEP).digest
    assert cluster.scheduler.n_tasks >= 6


@pytest.mark.parametrize(
    ("analysis", "arguments"),
    [
        ("service", {"grid_deg": 15, "through": "gateways"}),
        ("orbit_lifetime", {"mass_kg": 100, "area_m2": 1}),
        ("data_budget", {"example": "X"}),
        ("resilience", {}),
    ],
)
def test_a_sweep_of_another_analysis_gives_the_serial_digest(cluster, analysis, arguments):
    sweep = {"analysis": analysis, "arguments": arguments, "hours": 2}
    sweep |= {"designs": ["A 80:6/2/1 450", "B 80:6/3/1 500"]}
    before = cluster.scheduler.n_tasks
    spread = starter(scheduler=cluster.scheduler_address).analyse("sweep", **sweep)
    assert spread.digest == starter().analyse("sweep", **sweep).digest
    assert cluster.scheduler.n_tasks >= before + 2


def test_a_batch_gives_the_serial_digests_though_a_worker_is_killed_midway(cluster):
    rows = [
        {"gateway": name, "outage_hours": hours}
        for name in ("Troll", "Awarua")
        for hours in range(1, 7)
    ]
    with Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
    killed_at = []

    def kill_once(done, _):
        if done > 0.2 and not killed_at:
            killed_at.append(done)
            os.kill(victim, signal.SIGKILL)

    def digests(session):
        answers = session.batch("outage-drill", rows)
        return [
            session.call("read_result", result=each["results"][0])["digest"] for each in answers
        ]

    assert digests(starter(scheduler=cluster.scheduler_address, progress=kill_once)) == digests(
        starter()
    )
    assert killed_at[0] < 1


def test_a_bad_row_is_named(cluster):
    with pytest.raises(SubpointError, match=r"Row 2.*Atlantis"):
        starter(scheduler=cluster.scheduler_address).batch(
            "outage-drill", [{"gateway": "Troll"}, {"gateway": "Atlantis"}]
        )


def test_a_wait_for_workers_is_shown_and_a_lost_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("subpoint.native.cluster._PATIENCE_S", 3)
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as idle:
        labels = []

        def close_once(_, label):
            if not labels:
                idle.close()
            labels.append(label)

        with pytest.raises(SubpointError, match=r"scheduler at .* was lost"):
            starter(scheduler=idle.scheduler_address, progress=close_once).analyse("sweep", **SWEEP)
    assert labels[0] == "Waiting for a Dask worker"
