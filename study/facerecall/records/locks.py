"""Locks on folders. The system releases one when its process dies, however that happens."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from facerecall.plumbing.errors import UserError

LOCK, _DERIVING = ".lock", ".deriving.lock"


_UNSUPPORTED = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}


class _Lock(FileLock):
    def _acquire(self) -> None:
        try:
            super()._acquire()
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            raise UserError(
                f"{Path(self.lock_file).parent}: this drive cannot lock files ({error.strerror}), "
                "so two people could be given one slot. Network drives are often like that. Move "
                "the study to this computer's own disk."
            ) from None


def lock_on(folder: Path, name: str = LOCK) -> BaseFileLock:
    return _Lock(folder / name, thread_local=False)


def is_running(folder: Path) -> bool:
    try:
        with lock_on(folder).acquire(timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def claiming(folder: Path, if_busy: str, name: str = LOCK) -> Iterator[BaseFileLock]:
    """Lock a session's folder while it opens. The session keeps the lock, unless opening fails."""
    lock = lock_on(folder, name)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(f"{folder}: {if_busy}") from None
    try:
        yield lock
    except BaseException:
        lock.release()
        raise


@contextmanager
def deriving(results: Path) -> Iterator[None]:
    """For whatever writes or removes the tables, so that none puts back what another removes."""
    busy = "a report, an export or a withdrawal is under way. Try again when it has ended."
    results.mkdir(parents=True, exist_ok=True)
    with claiming(results, busy, _DERIVING) as lock:
        yield
        lock.release()
