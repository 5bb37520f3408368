"""What the studio refuses. Each request goes to a studio that the test started."""

import http.client
import os
import shutil
from urllib.parse import quote, urlsplit

import psutil
import pytest

from serving import Server, request
from serving_studio import Studio
from support import configure


@pytest.fixture(scope="module")
def studio(pristine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio") / "study"
    with Studio(shutil.copytree(pristine("experiment2"), folder)) as own:
        yield own


def files_around(studio):
    found = studio.folder.parent.rglob("*")
    return {path: path.read_bytes() for path in found if path.is_file()}


def upload(studio, kind, name, content=b"x", length=None):
    parts = urlsplit(studio.address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
    headers = {"content-length": str(length or len(content))}
    connection.request("PUT", f"{parts.path}upload/{kind}?name={quote(name)}", content, headers)
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def test_it_listens_on_loopback_only_and_needs_its_key(studio):
    sockets = psutil.Process(studio.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    root = f"http://{urlsplit(studio.address).netloc}/"
    assert request(f"{studio.address}api/state").status == 200
    for address in (root, f"{root}api/state", f"{studio.address[:-2]}/api/state"):
        assert request(address).status == 404


@pytest.mark.parametrize(
    "header",
    [
        ("origin", "http://elsewhere.test"),
        ("origin", "null"),
        ("host", "elsewhere.test"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),  # such as a visitor's page, on another port
    ],
)
def test_another_sites_request_is_refused_even_with_the_key(studio, header):
    before = files_around(studio)
    change = {"version": studio.get("state")["version"], "changes": [[["title"], "Theirs"]]}
    assert request(f"{studio.address}api/design/edit", change, [header]).status == 403
    assert request(f"{studio.address}api/state", None, [header]).status == 403
    assert files_around(studio) == before


def test_visitors_of_the_server_reach_none_of_it(experiment2):
    with Studio(experiment2) as own, Server(experiment2) as server:
        root = f"http://{urlsplit(server.judge).netloc}"
        for path in ("/api/state", "/static/studio.js", f"{urlsplit(own.address).path}api/state"):
            assert request(root + path).status == 404


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../../outside.jpg", "not every computer"),
        ("/absolute.jpg", "not every computer"),
        ("nul.jpg", "not every computer"),
        ("x" * 200 + ".jpg", "not every computer"),
        ("protocol.py", "cannot be added"),
        ("notebook.ipynb", "cannot be added"),
        ("page.html", "cannot be added"),
    ],
)
def test_an_upload_is_a_picture_within_the_study(studio, name, cause):
    before = files_around(studio)
    status, text = upload(studio, "photographs", name)
    assert (status, cause in text) == (422, True)
    assert files_around(studio) == before


def test_an_upload_past_the_limit_is_refused_unread_and_none_replaces_a_file(studio):
    assert "limit of 60 MB" in upload(studio, "photographs", "a.jpg", length=60_000_001)[1]
    assert upload(studio, "composites", "Ann <b>.png", b"one") == (200, '{"name":"Ann _b_.png"}')
    assert "has that name already" in upload(studio, "composites", "Ann _b_.png", b"two")[1]
    assert (studio.folder / ".incoming/composites/Ann _b_.png").read_bytes() == b"one"


def test_only_the_studys_pictures_are_served_and_only_its_scripts_are_named(studio, orl):
    outside = os.path.relpath(orl / "s1/1.png", studio.folder / "stimuli")
    for path in (outside, orl / "s1/1.png", "../study.toml"):
        assert request(f"{studio.address}picture?path={quote(str(path))}").status == 422
    for place in (["protocol"], ["judging", "protocol"], ["engine", "name"]):
        reply = studio.post("design/edit", changes=[[place, "stimuli/uploaded.py"]])
        assert reply.status == 422
    assert "uploaded" not in (studio.folder / "study.toml").read_text(encoding="utf-8")


def test_a_page_that_is_out_of_date_overwrites_nothing(studio):
    seen = studio.get("design")["version"]
    configure(studio.folder, title='"From an editor"')
    before = files_around(studio)
    photograph = studio.get("faces")["people"][0]["photographs"][0]["path"]
    for action, message in {
        "design/edit": {"changes": [[["title"], "From a tab"]]},
        "faces/describe": {"photographs": [photograph], "column": "age", "value": "30"},
        "targets/recast": {},
    }.items():
        reply = studio.post(action, version=seen, **message)
        assert (reply.status, "changed elsewhere" in reply.text) == (409, True)
    assert files_around(studio) == before
