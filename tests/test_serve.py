import http.client

import pytest

from builder.browser import hosted
from subpoint import cli

pytestmark = pytest.mark.native


@pytest.fixture
def server(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text("page")
    (site / "a b.wasm").write_text("code")
    (tmp_path / "private.txt").write_text("private")
    (site / "link.txt").symlink_to(tmp_path / "private.txt")
    with hosted(site) as started:
        yield started


def get(server, path, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request("GET", server.prefix + path, headers=headers)
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response, body


def test_it_serves_the_site_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server, "?from=bookmark")[1] == b"page"
    response, body = get(server, "a%20b.wasm")
    assert (response.headers["Content-Type"], body) == ("application/wasm", b"code")
    assert get(server, "a%20b.wasm", **{"If-None-Match": response.headers["ETag"]})[0].status == 304


@pytest.mark.parametrize(
    "path", ["../private.txt", "%2e%2e/private.txt", "{outside}", "link.txt", "%00"]
)
def test_it_serves_nothing_outside_the_site(server, tmp_path, path):
    assert get(server, path.format(outside=tmp_path / "private.txt"))[0].status == 404


def test_a_busy_port_is_explained(server, monkeypatch, capsys):
    monkeypatch.setattr(cli, "SITE", server.site)
    assert cli.main(["serve", "--port", str(server.server_port), "--no-browser"]) == cli.REFUSED
    assert "choose another with --port" in capsys.readouterr().err


def test_only_the_runtimes_are_kept_without_asking_again(server):
    (server.site / "runtime/highs-0a").mkdir(parents=True)
    (server.site / "runtime/highs-0a/highs.wasm").write_text("code")
    assert "immutable" in get(server, "runtime/highs-0a/highs.wasm")[0].headers["Cache-Control"]
    assert get(server, "")[0].headers["Cache-Control"] == "no-cache"
