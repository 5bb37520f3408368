import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facerecall.design.reading.logged import Event
from facerecall.plumbing.errors import UserError
from facerecall.records.log import LogWriter, create_log, read_log

EVENTS = [
    Event("t", 0.5, "shown", 1, target="007", details={"text": 'é, "a"\nb', "faces": [[-0.25]]}),
    Event("t", 1.5, "response", 1, target="NA", response="face", position=3, correct=0, seconds=1),
    Event("t", 2.0, "finished", 2),
]


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "events.csv"
    create_log(path)
    writer = LogWriter(path, 0)
    for event in EVENTS:
        writer.append(event)
    writer.close()
    return path.read_bytes()


def test_a_log_cut_at_any_byte_loses_only_its_last_row(content, tmp_path):
    for size in range(len(content) + 1):
        (tmp_path / "events.csv").write_bytes(content[:size])
        events, torn = read_log(tmp_path / "events.csv")
        assert events == EVENTS[: max(0, content[:size].count(b"\n") - 1)]
        assert torn == content[:size].rpartition(b"\n")[2]


@given(data=st.data())
def test_any_changed_byte_is_an_error_that_names_its_line(content, tmp_path_factory, data):
    at = data.draw(st.integers(0, len(content) - 2))
    path = tmp_path_factory.mktemp("log") / "events.csv"
    path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
    line = content[:at].count(b"\n") + 1
    with pytest.raises(UserError, match=rf"events\.csv, line {line}:"):
        read_log(path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(b"007", b"7"),
        lambda text: text.replace(b",", b";"),
        lambda text: b"\n".join(text.split(b"\n")[:1] + text.split(b"\n")[2:]),
    ],
)
def test_a_resaved_log_is_refused(content, resave, tmp_path):
    (tmp_path / "events.csv").write_bytes(resave(content))
    with pytest.raises(UserError, match="re-saved by a spreadsheet"):
        read_log(tmp_path / "events.csv")


def test_a_write_that_fails_halfway_leaves_the_log_whole(content, tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "events.csv"
    path.write_bytes(content)
    writer = LogWriter(path, len(EVENTS))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) + 20, limits[1]))
    try:
        with pytest.raises(UserError, match="Earlier responses are safe"):
            writer.append(EVENTS[0])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        writer.close()
    assert path.read_bytes() == content


def test_a_batch_waits_for_the_disk_once_and_is_taken_back_if_that_fails(
    content, tmp_path, monkeypatch
):
    create_log(path := tmp_path / "events.csv")
    writer, synced = LogWriter(path, 0), []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_bytes()))
    with writer.batch():
        for event in EVENTS:
            writer.append(event)
    assert synced == [content]

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def two_more():
        with writer.batch():
            writer.append(EVENTS[0])
            writer.append(EVENTS[1])

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        two_more()
    assert path.read_bytes() == content
    monkeypatch.undo()
    two_more()
    writer.close()
    assert read_log(path) == ([*EVENTS, *EVENTS[:2]], b"")
