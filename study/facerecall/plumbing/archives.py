"""Files of named arrays, with a format number."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import refuse_newer_format


def archive_bytes(arrays: Mapping[str, Any], format: int) -> bytes:
    """As numpy.savez_compressed would, but at the quickest level of compression."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in {**arrays, "format": format}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return content.getvalue()


@contextmanager
def open_archive(path: Path, format: int, if_damaged: str) -> Iterator[dict[str, Any]]:
    """An array that is missing or wrong within the block counts as damage too."""
    try:
        with np.load(path, allow_pickle=False) as file:
            refuse_newer_format(path, int(file["format"]), format)
            yield dict(file)
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{path}: {if_damaged}") from None
