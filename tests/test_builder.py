import pytest

from builder import toolchain
from builder.site import build_site
from builder.workspace import BuildError

pytestmark = pytest.mark.native


def test_a_missing_program_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SUBPOINT_CHROMIUM", str(tmp_path / "chromium"))
    with pytest.raises(BuildError, match=r"needs Node\.js 20"):
        toolchain.node()
    with pytest.raises(BuildError, match="install chromium"):
        toolchain.chromium()


def test_a_build_never_writes_among_other_files(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(BuildError, match="holds something else"):
        build_site(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
