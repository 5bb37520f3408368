"""Doing a sweep's jobs on this computer's processors, or on a Dask cluster."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from facerecall.lab.jobs import Runs, Sample
from facerecall.plumbing.arrays import FloatArray
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.progress import track

# A Dask worker may run jobs in threads, and a user's network need not allow that.
_ONE_AT_A_TIME = threading.Lock()
_CONNECTION_SECONDS = 10


@contextmanager
def workers(count: int | None, scheduler: str | None) -> Iterator[None]:
    """Within it, `complete` uses that many processes (by default all), or the cluster."""
    if scheduler is None:
        with joblib.parallel_config(n_jobs=count or -1):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "--scheduler needs Dask. Install facerecall with its dask extra, as docs/lab.md shows."
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(
            f"--scheduler {scheduler}: no Dask scheduler answers there ({error}). Start one, and "
            "give the address that it prints."
        ) from None
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield


def complete(jobs: Sequence[Sample | Runs], description: str) -> None:
    """Do those that have no file yet. Each is saved as it ends, so an interruption loses little."""
    waiting = list({job.file: job for job in jobs if not job.file.is_file()}.values())
    if not waiting:
        return
    parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
    results = parallel(map(joblib.delayed(_compute), waiting, (job.file for job in waiting)))
    for _, (file, numbers) in zip(track(waiting, description), results, strict=True):
        content = io.BytesIO()
        np.save(content, numbers, allow_pickle=False)
        write_whole(file, content.getvalue())


def _compute(job: Sample | Runs, file: Path) -> tuple[Path, FloatArray]:
    if not job.fold.is_dir():
        raise UserError(
            f"{job.fold}: a worker cannot see this folder. Give an --out that every worker has "
            "at the same path."
        )
    if job.file != file:
        raise UserError(
            "A worker has other releases of facerecall, NumPy, SciPy or cmaes, which could change "
            "the numbers. Install the same ones on every worker."
        )
    # Sums that are split among threads round differently.
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return file, job.compute()
