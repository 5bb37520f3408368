import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

from facerecall.faces import sets
from facerecall.faces.file_names import infer_entries
from facerecall.plumbing.errors import UserError
from facerecall.records.archive import Archive
from facerecall.records.naming_codes import Codes
from support import facerecall, replace_in, rows

NAMES = ["ada", "ben", "cy", "dee", "eli", "flo", "gus", "hal"]


def test_orl_has_398_photographs_and_none_is_sheared(orl):
    paths = sorted(orl.glob("*/*.png"))
    assert len(paths) == 398
    # A stray byte shifts every later row, which breaks the likeness of neighbouring rows.
    for person in (orl / f"s{number}" for number in range(1, 41)):
        images = np.array([np.asarray(Image.open(path), int) for path in person.iterdir()])
        assert np.abs(np.diff(images, axis=1)).mean(axis=(1, 2)).max() < 13


@pytest.mark.parametrize(
    ("pattern", "labels", "kinds"),
    [
        ("{name}/{label}.jpg", ["1", "2", "3", "4", "5"], {""}),
        ("{name}_{label}.JPG", ["neutral", "happy"], {"neutral", "happy"}),
        ("{name}{label}.png", ["1", "2"], {"1", "2"}),
        ("{name} ({label}).png", ["1", "2"], {"1", "2"}),
        ("{label}/{name}.jpg", ["Neutral", "smiling"], {"neutral", "smiling"}),
        ("{name}/{name}_{label}.jpg", ["neutral", "smiling"], {"neutral", "smiling"}),
        ("{name}.jpg", [""], {""}),
    ],
)
def test_one_persons_photographs_are_grouped_by_their_names(pattern, labels, kinds):
    files = {pattern.format(name=name, label=label): name for name in NAMES for label in labels}
    entries = infer_entries(Path(), list(files))
    assert {entry.photograph: entry.person for entry in entries} == files
    assert {entry.kind for entry in entries} == kinds


@pytest.mark.parametrize(
    "files",
    [
        [f"IMG_{number:04}.jpg" for number in range(40)],
        [f"face{number}.jpg" for number in range(40)],
        [f"{sex}_{number:02}.jpg" for sex in ("f", "m") for number in range(20)],
        [f"{name}_{surname}.jpg" for name in NAMES for surname in (f"{name}son", f"mc{name}")],
    ],
)
def test_different_people_are_not_merged_by_their_names(files):
    assert len({entry.person for entry in infer_entries(Path(), files)}) == len(files)


@pytest.mark.parametrize(
    ("first", "second", "having_both"),
    [
        ("n{n}x_1.jpg", "n{n}x_smiling.jpg", 3),
        ("n{n}x_1.jpg", "n{n}x_outdoors.jpg", 1),
        ("n{n}x.jpg", "n{n}x_2.jpg", 2),
        ("n{n}x_2019.jpg", "n{n}x_2021.jpg", 30),
        ("{n:03}a.jpg", "{n:03}b.jpg", 30),
        ("p{n:02}.jpg", "p{n:02}_smiling.jpg", 30),
        ("p{n:02}.jpg", "p{n:02}_smiling.jpg", 2),
    ],
)
def test_a_second_photograph_joins_its_person_however_few_have_one(first, second, having_both):
    files = [first.format(n=n) for n in range(30)] + [
        second.format(n=n) for n in range(having_both)
    ]
    people = [entry.person for entry in infer_entries(Path(), files)]
    assert len(set(people)) == 30
    assert people[30:] == people[:having_both]


def test_ambiguous_subfolders_ask_for_a_table():
    files = [f"{folder}/{number}.jpg" for folder in ("men", "women") for number in range(20)]
    with pytest.raises(UserError, match=r"men/0\.jpg and women/0\.jpg .* faces\.csv"):
        infer_entries(Path(), files)


@contextmanager
def serving(files, monkeypatch, cache):
    """A loopback server in place of the makers' repository. Yields the requests made."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path[1:])
            self.send_response(200 if self.path[1:] in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path[1:], b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("FACERECALL_LONDON_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FACERECALL_CACHE", str(cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever).start()
        try:
            yield requests
        finally:
            server.shutdown()


def test_a_download_keeps_good_files_and_discards_bad_ones(monkeypatch, tmp_path):
    (tmp_path / "stimuli").mkdir()
    checksums = [f"{name} {hashlib.sha256(name.encode()).hexdigest()}" for name in ("a", "b")]
    (tmp_path / "stimuli/london_checksums.txt").write_text("\n".join(checksums))
    monkeypatch.setattr(sets, "BUNDLED", tmp_path)
    files = {"a": b"a"}
    with serving(files, monkeypatch, tmp_path) as requests:
        with pytest.raises(UserError, match="b: it could not be fetched"):
            sets.download_london()
        files["b"] = b"tampered"
        with pytest.raises(UserError, match="b: the download does not match its checksum"):
            sets.download_london()
        assert not (tmp_path / "london/b").exists()
        files["b"] = b"b"
        assert (sets.download_london() / "b").read_bytes() == b"b"
    assert requests.count("a") == 1


@pytest.mark.slow
def test_london_downloads_into_a_study_with_smiling_lineups(shared, monkeypatch, tmp_path):
    london = shared / "faces/london"
    files = {"data-raw/london_info.csv": (london / "london_info.csv").read_bytes()} | {
        f"inst/{path.parent.name}_front/{path.name}": path.read_bytes()
        for path in london.glob("*/*")
    }
    study = tmp_path / "study"
    with serving(files, monkeypatch, tmp_path) as requests:
        printed = facerecall("init", study, "--protocol", "experiment2", "--faces", "london")
    assert sorted(requests) == sorted(files)
    assert "Fetching the London set" in printed
    assert "Note" not in printed
    facerecall("simulate", study, "--participants", 1, "--judges", 0)
    shown = [
        row
        for row in rows(next(study.glob("results/pilot/sessions/*/events.csv")))
        if row["event"] == "shown"
    ]
    for step, endings in (("exposure", (1, 0)), ("lineup", (0, 7))):
        found = [
            (r["details"].count("_03.jpg"), r["details"].count("_08.jpg"))
            for r in shown
            if r["step"] == step
        ]
        assert set(found) == {endings}
    assert {
        row["kind"] for row in rows(study / "stimuli/faces.csv") if row["role"] == "training"
    } == {"neutral"}


def save_workbook(path, *table):
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(path)


def test_a_workbook_beside_the_photographs_says_who_is_who(own_folder):
    header, ada = ("Photograph", "Person", "Sex"), ("s1_1.png", 14, "female")
    save_workbook(own_folder / "Faces.XLSX", header, ada, ("s2_1.png", 14, None))
    entries = sets.read_folder(own_folder).entries
    assert [(e.person, e.attributes) for e in entries] == [("14", {"sex": "female"}), ("14", {})]
    table = own_folder / "faces.csv"
    table.write_text("photograph,person,sex\ns2_1.png,014,\ns1_1.png,014,female")
    assert len(sets.read_folder(own_folder).entries) == 2
    table.write_text("photograph,person,sex\ns2_1.png,015,\ns1_1.png,014,female")
    with pytest.raises(UserError, match=r"Faces\.XLSX: it differs from faces\.csv"):
        sets.read_folder(own_folder)


def test_naming_codes_that_are_only_in_a_workbook_are_not_passed_over(tmp_path):
    (tmp_path / "study.toml").touch()
    archive, table = (
        Archive(tmp_path, pilot=False),
        [("target", "answer", "correct"), (7, "Ada", 1)],
    )
    Codes(archive.folder).add([("007", "Ada", None)])
    save_workbook(archive.folder / "naming_codes.xlsx", *table)
    with pytest.raises(UserError, match=r"codes that naming_codes\.csv lacks"):
        Codes(archive.folder)
    replace_in(archive.folder / "naming_codes.csv", "Ada,", "Ada,1")
    assert [*Codes(archive.folder).codes.values()] == [1]
