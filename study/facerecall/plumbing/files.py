"""Reading, writing and naming files."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import BaseModel

from facerecall.plumbing.errors import UserError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the templates inside the package; a checkout holds them at its root.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

TYPED_FILE_LIMIT = 5_000_000

Stored = TypeVar("Stored", bound=BaseModel)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str:
    """For a file that may be too large to hold in memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_large(path: Path) -> None:
    if path.stat().st_size > TYPED_FILE_LIMIT:
        raise UserError(f"{path}: it is larger than the limit of 5 MB. Is it the right file?")


def read_typed_text(path: Path) -> str:
    """The text of a file that people edit."""
    refuse_large(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(
            f'{path}: it is not UTF-8 text. Save it as UTF-8 (in Excel, as "CSV UTF-8").'
        ) from None


def write_whole(path: Path, content: bytes) -> None:
    """Write so that a crash leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def put_back_on_failure(*paths: Path) -> Iterator[None]:
    before = {path: path.read_bytes() for path in paths if path.exists()}
    try:
        yield
    except BaseException:
        for path, content in before.items():
            write_whole(path, content)
        raise


def refuse_newer_format(path: Path, found: object, supported: int) -> None:
    if isinstance(found, int) and found > supported:
        raise UserError(
            f"{path}: it has format {found}, and this release reads up to {supported}. "
            "Upgrade facerecall."
        )


def read_stored(
    path: Path,
    content: bytes,
    model: type[Stored],
    supported: int,
    migrate: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Stored:
    """JSON that this program wrote, in this format or in one that `migrate` brings up to date."""
    try:
        parsed = json.loads(content)
        refuse_newer_format(path, dict(parsed).get("format"), supported)
        return model.model_validate(migrate(parsed))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise UserError(f"{path}: it is damaged. Restore it from a backup.") from None
