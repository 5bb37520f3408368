"""Checking that a target's video will play in both front ends."""

from pathlib import Path

import cv2
import numpy as np

from facerecall.design.people import Video
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256

MOST_BYTES = 30_000_000
_CODECS = {".mp4": {"avc1", "h264"}, ".webm": {"vp80", "vp90"}}
_OTHER_CODECS = {"av01": "AV1", "hevc": "HEVC (H.265)", "hvc1": "HEVC (H.265)"}


def read_video(stimuli: Path, name: str) -> Video:
    path = stimuli / name
    if not (path.is_file() and path.resolve().is_relative_to(stimuli.resolve())):
        raise UserError(f"{path}: there is no such video in the stimuli folder. Put it there.")
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path}: it is over the limit of 30 MB. Save a smaller copy.")
    reader = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        code = int(reader.get(cv2.CAP_PROP_FOURCC)).to_bytes(4, "little", signed=True)
        codec = code.decode("latin-1").lower()
        seconds = _length(reader) if codec in _CODECS.get(path.suffix.lower(), ()) else 0
    finally:
        reader.release()
    if not seconds:
        why = (
            f"its picture is coded as {_OTHER_CODECS[codec]}, which not every computer can play"
            if codec in _OTHER_CODECS
            else "it is damaged, or in a format that browsers do not play"
        )
        raise UserError(f"{path}: {why}. Save it as MP4 with H.264, or as WebM with VP9.")
    return Video(path=name, sha256=sha256(path.read_bytes()), seconds=round(seconds, 2))


def _length(reader: cv2.VideoCapture) -> float:
    """Of the frames that play. The header also counts frames that were cut off, and the sound."""
    times = []
    while reader.grab():
        times.append(reader.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    return max(times) + float(np.median(np.diff(times))) if len(times) > 1 else 0
