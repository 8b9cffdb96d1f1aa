from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subpoint.notes.entries import read_entries
from subpoint.notes.index import NoteIndex

TODAY = date(2026, 7, 24)
FILES = {
    "sites.md": "- Tromsø is our backup\n- São Tomé was too humid\n"
    "- 東京の地上局は月曜に停止します\n- We bought a dish\n",
    "fleet.md": "- STARLINK-1234 tumbles\n- STARLINK-4321 has 1234 spare minutes\n"
    "- Is the radome heated?\n- Yes, since May\n",
    "2026-07-23.md": "- 09:00 Agreed to postpone\n",
    "2026-07-20.md": "- 10:00 Calibration finished\n",
}


@pytest.fixture(scope="module")
def index():
    built = NoteIndex()
    built.follow({path: read_entries(path, text) for path, text in FILES.items()})
    return built


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("sao tome", "São"),
        ("TROMSØ", "Tromsø"),
        ("地上局", "東京"),
        ("starlink-1234", "STARLINK-1234"),
        ("Starlink4321", "STARLINK-4321"),
        ("what did we buy?", "We bought"),
        ("calibrations", "10:00"),
        ("calibartion", "10:00"),
        ("postp", "09:00"),
        ("what did we discuss yesterday?", "09:00"),
        ("Monday", "10:00"),
    ],
)
def test_the_right_entry_comes_first(index, query, start):
    assert index.search(query, 5, TODAY)[0].text.startswith(start)


def test_an_answer_is_found_by_the_question_before_it(index):
    assert "Yes, since May" in [each.text for each in index.search("radome heated", 3, TODAY)]


@given(
    st.one_of(
        st.text(),
        st.lists(
            st.sampled_from([*'"*^():-+{}', "NEAR", "OR", "AND", "NOT", "own", " ", "\0"])
        ).map("".join),
    )
)
def test_any_text_is_a_valid_query(index, query):
    assert len(index.search(query, 3, TODAY)) <= 3
