"""A target's video. It is converted once, and people are shown the converted copy."""

from pathlib import Path
from uuid import uuid4

from facerecall.design.people import File, Video
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import file_sha256

MOST_BYTES = 2_000_000_000
ENDINGS = frozenset(
    {
        ".mp4",
        ".m4v",
        ".mov",
        ".webm",
        ".mkv",
        ".mts",
        ".m2ts",
        ".avi",
        ".mpg",
        ".mpeg",
        ".wmv",
        ".3gp",
    }
)
"""Those that the studio offers. The content decides what a file is, whatever its name."""
CONVERTED = "converted"


def read_video(stimuli: Path, name: str) -> Video:
    import av  # most studies have no video, and it is slow to import

    from facerecall.loading.converting import convert

    path = stimuli / name
    if not (path.is_file() and path.resolve().is_relative_to(stimuli.resolve())):
        raise UserError(f"{path}: there is no such video in the stimuli folder. Put it there.")
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path}: it is over the limit of 2 GB. Cut it shorter.")
    digest = file_sha256(path)
    copy = stimuli / CONVERTED / f"{digest[:16]}.mp4"
    if not copy.is_file():
        copy.parent.mkdir(exist_ok=True)
        draft = copy.with_name(f".{uuid4().hex}.part")
        try:
            convert(path, draft)
            if not copy.is_file():  # another command may have been quicker, and be using its own
                draft.replace(copy)
        finally:
            draft.unlink(missing_ok=True)
    try:
        with av.open(str(copy.resolve()), format="mp4") as converted:
            picture, has_sound = converted.streams.video[0], bool(converted.streams.audio)
            seconds = round(float(picture.frames / (picture.average_rate or 1)), 2)
    except (av.FFmpegError, IndexError):
        raise UserError(f"{copy}: it is damaged. Delete it, and it is made again.") from None
    played = File(path=f"{CONVERTED}/{copy.name}", sha256=file_sha256(copy))
    return Video(path=name, sha256=digest, seconds=seconds, converted=played, has_sound=has_sound)
