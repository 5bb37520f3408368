"""private/address.json: where the study was last served, and so where its links lead."""

from typing import Literal

from facerecall.plumbing.files import read_stored, write_whole
from facerecall.plumbing.frozen import Frozen
from facerecall.records.archive import Archive

_FILE = "address.json"


class Address(Frozen):
    format: Literal[1] = 1
    host: str = "127.0.0.1"
    port: int = 8000


def last_address(archive: Archive) -> Address:
    path = archive.private / _FILE
    return read_stored(path, path.read_bytes(), Address, 1) if path.exists() else Address()


def remember_address(archive: Archive, address: Address) -> None:
    write_whole(archive.make_private() / _FILE, address.model_dump_json().encode())
