from collections import defaultdict

import numpy as np
import pytest

from orbit_reference import START_S, elements_of, orbit, reference_look
from subpoint.analysis.passes.listing import FIND_PASSES
from subpoint.analysis.passes.usable import usable_passes
from subpoint.analysis.study import Study
from subpoint.core.errors import LimitError
from subpoint.core.progress import Progress, finish
from subpoint.core.times import iso
from subpoint.motion.elements import ElementSets
from subpoint.results.table import digest_of
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.mutations import GatewayOutage, RaisedMask, SatelliteOutage
from subpoint.scene.scene import Scene


def spread(count, **more):
    steps = np.arange(count)
    return orbit(600, 97, steps * 47.0, steps * 83.0, names=[f"S{n}" for n in steps], **more)


MOLNIYA = orbit(20_184, 63.4, 70, eccentricity=0.72, arg_perigee_deg=270, first_id=900)
BASE = Scene(
    constellations=[Constellation(name="Fleet", elements=ElementSets.join([spread(12), MOLNIYA]))],
    gateways=[
        Gateway(id="g1", name="Svalbard", lat_deg=78.2, lon_deg=15.4),
        Gateway(id="g2", name="Awarua", lat_deg=-46.5, lon_deg=168.4),
    ],
)


def at(hours):
    return iso(START_S + hours * 3600)


def find(scene, **given):
    return finish(FIND_PASSES.apply(scene, start=at(0), **given))


def summary(findings):
    return {figure.key: figure.value for figure in findings.figures} | dict(findings.details)


def spans(findings):
    table, by_pair = findings.tables[0], defaultdict(list)
    tenths = (np.rint(table.column(name).values * 10).tolist() for name in ("aos", "los"))
    for row, aos, los in zip(table.rows(), *tenths, strict=True):
        by_pair[row["satellite_id"], row["gateway"]].append((aos, los))
    return by_pair


def missing_from(second, first):
    """Count the passes and minutes of the first that the second lacks, by brute force."""
    passes = tenths = 0
    for pair, own in first.items():
        for aos, los in own:
            kept = sum(max(0, min(los, b) - max(aos, a)) for a, b in second.get(pair, ()))
            passes, tenths = passes + (kept == 0), tenths + los - aos - kept
    return passes, pytest.approx(tenths / 600, abs=0.051)


OUTAGES = [
    GatewayOutage(id="w1", gateway="g1", start=at(2), end=at(4.1)),
    GatewayOutage(id="w2", gateway="g1", start=at(9), end=at(9.05)),
    SatelliteOutage(id="w3", satellite_ids=[3, 900], label="Two", start=at(3), end=at(5)),
]
NEWER = Constellation(
    name="Newer", elements=spread(3, first_id=11, epoch_s=START_S + 90), injected=True
)
TROLL = Gateway(id="g3", name="Troll", lat_deg=-72, lon_deg=2.5, injected=True)
WHAT_IFS = {
    "outages": BASE.replace(mutations=OUTAGES),
    "no end": BASE.replace(mutations=[GatewayOutage(id="w1", gateway="g2")]),
    "everything": BASE.replace(
        constellations=[*BASE.constellations, NEWER],
        gateways=[TROLL, *BASE.gateways],
        mutations=[*OUTAGES, RaisedMask(id="w4", gateway="g2", mask_deg=25)],
    ),
}


def test_rows_are_sorted_and_agree_with_the_summary():
    findings = find(BASE)
    rows = findings.tables[0].rows()
    assert list(rows[0])[:7] == [
        *("satellite_id", "satellite", "gateway", "aos", "los", "duration_s", "max_elevation_deg")
    ]
    keys = [(row["aos"], row["satellite_id"], row["gateway"]) for row in rows]
    assert keys == sorted(keys)
    assert f"13 satellites make {len(rows)} passes over 2 gateways" in findings.headline
    minutes = sum(row["duration_s"] for row in rows) / 60
    assert summary(findings)["pass_minutes"] == pytest.approx(minutes, abs=0.051)
    assert "passes_lost" not in summary(findings)


def test_gaps_by_gateway_match_a_count_of_every_second():
    findings, dark = find(BASE), np.ones(86_400, bool)
    for (_, gateway), own in spans(findings).items():
        for aos, los in own if gateway == "Awarua" else ():
            dark[round(aos / 10 - START_S) : round(los / 10 - START_S)] = False
    (row,) = (row for row in findings.tables[1].rows() if row["gateway"] == "Awarua")
    longest_s = np.diff(np.flatnonzero(np.r_[True, ~dark, True])).max() - 1
    assert row["in_view_percent"] == pytest.approx(100 - 100 * dark.mean(), abs=0.07)
    assert row["longest_gap_min"] == pytest.approx(longest_s / 60, abs=0.07)


def test_the_minimum_peak_drops_only_lower_passes():
    high = [row for row in find(BASE).tables[0].rows() if row["max_elevation_deg"] >= 40]
    assert high and find(BASE, min_peak_deg=40).tables[0].rows() == high


def test_outages_split_passes_into_flagged_parts_with_their_own_peaks():
    study = Study(WHAT_IFS["outages"], START_S, START_S + 86_400)
    passes = finish(usable_passes(study, Progress()))
    svalbard = passes.take(passes.site == 0)
    assert not np.any((svalbard.aos_s < START_S + 4.1 * 3600) & (svalbard.los_s > START_S + 7200))
    edges_s = START_S + np.array([0, 2, 3, 4.1, 5, 9, 9.05, 24]) * 3600
    assert np.array_equal(passes.cut_start, np.isin(passes.aos_s, edges_s))
    assert np.array_equal(passes.cut_end, np.isin(passes.los_s, edges_s))

    cut = passes.take(passes.cut_start | passes.cut_end)
    assert (cut.satellite == 12).sum() >= 3
    for index in range(len(cut)):
        times_s = np.linspace(cut.aos_s[index], cut.los_s[index], 1000)
        row, place = study.fleet.rows[cut.satellite[index]], cut.site[index]
        azimuth, elevation, _ = (a[place] for a in reference_look(row, study.sites, times_s))
        assert cut.max_elevation_deg[index] == pytest.approx(elevation.max(), abs=0.01)
        ends = cut.aos_azimuth_deg[index], cut.los_azimuth_deg[index]
        assert ends == pytest.approx((azimuth[0], azimuth[-1]), abs=0.01)


@pytest.mark.parametrize(
    "given", [{}, {"min_peak_deg": 30}, {"gateways": ["Awarua"], "mask_deg": 5}]
)
@pytest.mark.parametrize("name", WHAT_IFS)
def test_losses_and_gains_equal_those_of_two_whole_searches(name, given):
    changed, baseline = find(WHAT_IFS[name], **given), find(BASE, **given)
    told, before, after = summary(changed), spans(baseline), spans(changed)
    assert (told["passes_lost"], told["minutes_lost"]) == missing_from(after, before)
    gained = told.get("passes_gained", 0), told.get("minutes_gained", 0)
    assert gained == missing_from(before, after)
    assert told["baseline_passes"] == len(baseline.tables[0])
    assert "baseline" in changed.headline


def test_subjects_that_the_baseline_lacks_are_all_gain():
    told = summary(find(WHAT_IFS["everything"], gateways=["Troll"], satellites=[13]))
    assert told["passes_gained"] == told["passes"] > told["baseline_passes"] == 0


def test_the_digest_does_not_depend_on_the_order_of_gateways():
    turned = BASE.replace(gateways=BASE.gateways[::-1])
    assert digest_of(find(turned).tables) == digest_of(find(BASE).tables)


def test_a_crowded_timeline_becomes_a_heat_map_that_holds_all_the_pass_time():
    assert find(BASE).charts[0].kind == "timeline"
    findings = find(BASE.replace(constellations=[Constellation(name="Many", elements=spread(150))]))
    chart = findings.charts[0]
    assert chart.kind == "heatmap" and len(chart.x.values) < 2000
    seconds = np.dot(chart.color.values, np.subtract(chart.x_end.values, chart.x.values))
    assert seconds / 60 == pytest.approx(summary(findings)["pass_minutes"], rel=0.001)


def test_a_decayed_object_is_named_and_has_no_passes():
    decayed = elements_of(
        "GONE\n1 45110U 20007A   23232.80903846 0.00110000  00000-0  32750-2 0    04\n"
        "2 45110  69.9913 111.5649 0009740 159.9373 200.0626 15.34502222    06"
    )
    findings = find(BASE.replace(constellations=[Constellation(name="Old", elements=decayed)]))
    assert len(findings.tables[0]) == 0 and "no pass" in findings.headline
    assert "GONE (45110)" in findings.warnings[0]


def test_a_search_past_the_row_limit_is_refused_before_it_starts():
    crowd = BASE.replace(
        constellations=[Constellation(name="Many", elements=spread(5000))],
        gateways=[BASE.gateways[0].replace(id=f"g{number}") for number in range(200)],
    )
    with pytest.raises(LimitError, match="million passes"):
        find(crowd, hours=744)
