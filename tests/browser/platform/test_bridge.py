import pytest

from browser.driver import Rejected


def test_json_comes_back_as_it_went(worker):
    data = {"none": None, "text": "Tromsø 🛰 \u2028", "list": [1, 2.5, True, {"deep": None}]}
    assert worker.wait_for("(data) => python.request('echo', data)", data) == data
    assert worker.python("return payload['value'] is None", value=None) is True


def test_arrays_arrive_typed(worker):
    code = """
import numpy as np
twice = np.arange(3, dtype=np.int32)
return [b"ab", np.arange(6, dtype=np.float32)[::2], twice, twice, np.zeros(0, np.uint16),
        np.array([True, False]), np.ones((2, 1))]
"""
    described = worker.wait_for(
        "async (code) => (await python.request('run', {code}))"
        ".map((array) => `${array.constructor.name} ${array}`)",
        code,
    )
    assert described == [
        "Uint8Array 97,98",
        "Float32Array 0,2,4",
        "Int32Array 0,1,2",
        "Int32Array 0,1,2",
        "Uint16Array ",
        "Uint8Array 1,0",
        "Float64Array 1,1",
    ]


def test_bytes_reach_python(worker):
    send = """() => python.request('run', {
        code: "return repr(payload['files'])", files: [new Uint8Array([9, 0, 255]).subarray(1)]})"""
    assert worker.wait_for(send) == repr([b"\x00\xff"])


def test_numbers_that_json_lacks_become_null(worker):
    code = "import numpy as np; return [float('nan'), np.float32('inf'), np.int64(3), 'NaN']"
    assert worker.python(code) == [None, None, 3, "NaN"]


def test_an_error_for_the_user_keeps_just_its_message(worker):
    with pytest.raises(Rejected, match=r"^No such gateway\.$"):
        worker.python(
            "from subpoint.core.errors import InputError; raise InputError('No such gateway.')"
        )
    with pytest.raises(Rejected, match=r"bug in Subpoint. ZeroDivisionError"):
        worker.python("1 / 0")
    with pytest.raises(Rejected, match="out of memory"):
        worker.python("import numpy as np; return len([np.empty(2**30, 'u1') for _ in range(5)])")


def test_a_waiting_request_does_not_hold_up_another(worker):
    worker.python("import asyncio; global gate; gate = asyncio.Event()")
    both = """() => Promise.all(["await gate.wait(); return 1", "gate.set(); return 2"]
        .map((code) => python.request("run", {code})))"""
    assert worker.wait_for(both) == [1, 2]


def test_python_reaches_the_page_in_order(worker):
    code = """
        from subpoint.browser.bridge import ask, notify, site_url
        for number in range(100):
            notify("hear", number)
        return [await ask("double", 21), site_url()]
    """
    assert worker.python(code) == [42, worker.profile.url]
    assert worker.page.evaluate("heard") == list(range(100))
    with pytest.raises(Rejected, match=r"^No\.$"):
        worker.python("from subpoint.browser.bridge import ask; await ask('refuse')")


def test_memory_is_reported(worker):
    worker.python("len(bytearray(200_000_000))")
    assert worker.page.workers[0].evaluate("() => subpointPeakBytes()") > 200_000_000


def test_the_built_page_propagates_by_its_kernels(worker):
    code = """
        from subpoint.core import kernels
        from subpoint.motion.design import designed_elements
        from subpoint.motion.sgp4.propagator import Propagator
        import numpy as np
        one = designed_elements(first_id=1, names=["A"], epoch_s=0, altitude_km=700,
                                inclination_deg=50, raan_deg=0, mean_anomaly_deg=0)
        position_km = Propagator(one).positions_teme_km(np.zeros(1))
        return [kernels._loaded.cache_info().currsize, float(np.linalg.norm(position_km))]
    """
    assert worker.python(code) == [1, pytest.approx(7078, abs=15)]
