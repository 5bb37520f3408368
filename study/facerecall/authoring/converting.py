"""Converting a camera's video to the one kind that every browser and the window play.

That is MP4 with H.264 and AAC. Only the picture and the sound are copied, so a title, a place or
any other note, which could tell a visitor who is in it, stays behind.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.filter import Graph

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.progress import track

MOST_MINUTES = 10
_LONG_SIDE, _SHORT_SIDE, _MOST_RATE = 1920, 1080, 31
_MOST_MISSING = 1.5  # seconds. A camcorder's file may begin with frames that cannot be drawn
_QUALITY = {"preset": "veryfast", "crf": "21", "maxrate": "4M", "bufsize": "8M", "profile": "main"}
_SAMPLE_RATE, _SILENCE = 48_000, 0.003  # of full scale, which is -50 dB
# Not playlists, which would have FFmpeg open other files or addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,mpegts,mpeg,avi,asf,flv,ogg,dv,mxf"}
# As ITU-T H.273 numbers them.
_BT709, _UNSPECIFIED, _HIGH_DYNAMIC_RANGE = 1, 2, (16, 18)
_TURNS = {90: ["transpose=cclock"], 180: ["hflip", "vflip"], 270: ["transpose=clock"]}


def convert(source: Path, to: Path) -> None:
    """The copy begins with the first frame and ends with the last, whatever the sound does."""
    try:
        with av.open(str(to), "w", "mp4", options={"movflags": "+faststart"}) as copy:
            with _opened(source) as original:
                packets, start, end = _picture(source, original, copy)
            with _opened(source) as original:
                packets += _sound(source, original, copy, start, end)
            copy.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise _unreadable(source, f"it is damaged, or is no video ({error.strerror})") from None


def _opened(source: Path) -> InputContainer:
    return av.open(str(source.resolve()), options=_CONTAINERS, metadata_errors="ignore")


def _unreadable(source: Path, why: str) -> UserError:
    return UserError(f"{source}: {why}. Copy it from the camera again, or save it as MP4.")


def _too_long(source: Path) -> UserError:
    return UserError(f"{source}: it is over the limit of {MOST_MINUTES} minutes. Cut it shorter.")


def _picture(
    source: Path, original: InputContainer, copy: OutputContainer
) -> tuple[list[Any], float, float]:
    """Its packets, and when it begins and ends by the original's clock."""
    stream: Any = original.streams.best("video")
    if not stream:
        raise _unreadable(source, "it has no picture")
    seconds = (original.duration or 0) / av.time_base
    if seconds > 60 * MOST_MINUTES + 1:
        raise _too_long(source)
    stream.thread_type = "AUTO"
    frames = original.decode(stream)
    if not (first := next(frames, None)):
        raise _unreadable(source, "it has no picture")
    rate = max(Fraction(stream.average_rate or stream.guessed_rate or 25), Fraction(10))
    while rate > _MOST_RATE:
        rate /= 2
    rate = rate.limit_denominator(1001)
    size, filters = _upright(first, stream.sample_aspect_ratio or 1)
    graph = Graph()
    entry = graph.add(
        "buffer",
        video_size=f"{first.width}x{first.height}",
        pix_fmt=first.format.name,
        time_base=str(stream.time_base),
        colorspace=str(first.colorspace),
        range=str(first.color_range),
    )
    filters = [
        "bwdif=mode=send_frame:deint=interlaced",
        "setpts=PTS-STARTPTS",
        f"fps={rate}",
        *filters,
    ]
    _connect(graph, entry, [*filters, "setsar=1", "format=yuv420p", "buffersink"])

    coder: Any = copy.add_stream("libx264", rate, _QUALITY)
    coder.width, coder.height, coder.pix_fmt, coder.thread_type = *size, "yuv420p", "AUTO"
    coder.colorspace = coder.color_primaries = coder.color_trc = _BT709
    packets, count = [], 0
    progress = iter(track(range(round(seconds * rate)), f"Converting {source.name}"))
    for count, frame in enumerate(_through(graph, chain([first], frames)), 1):
        if count > (60 * MOST_MINUTES + 1) * rate:
            raise _too_long(source)
        frame.pict_type = 0  # so that the coder chooses
        packets += coder.encode(frame)
        next(progress, None)
    for _ in progress:
        pass
    if count < 2:
        raise _unreadable(source, "it has only one frame")
    if stream.duration and stream.duration * stream.time_base > count / rate + _MOST_MISSING:
        raise _unreadable(source, "it is damaged, and ends before it should")
    start = first.time or 0
    return packets + coder.encode(None), start, start + float(count / rate)


def _upright(frame: Any, pixel_shape: Fraction | int) -> tuple[tuple[int, int], list[str]]:
    """The size at which it is meant to be seen, and the filters that give it that and its colours.

    Some cameras' pixels are wider than they are tall, and a phone notes which way up it was held.
    """
    width, height = frame.width * pixel_shape, frame.height
    scale = min(1, _LONG_SIDE / max(width, height), _SHORT_SIDE / min(width, height))
    width, height = (max(2, 2 * round(side * scale / 2)) for side in (width, height))
    scaling = f"scale={width}:{height}:flags=bicubic:out_color_matrix=bt709:out_range=tv"
    if frame.colorspace == _UNSPECIFIED:  # players then go by the size
        scaling += f":in_color_matrix={'bt709' if frame.height > 576 else 'bt601'}"
    if (
        frame.color_trc in _HIGH_DYNAMIC_RANGE
    ):  # this intent dims it, where another clips a lit face
        scaling += ":out_primaries=bt709:out_transfer=bt709:intent=perceptual"
    turn = 90 * round(frame.rotation / 90) % 360
    size = (height, width) if turn in (90, 270) else (width, height)
    return size, [scaling, *_TURNS.get(turn, ())]


def _sound(
    source: Path, original: InputContainer, copy: OutputContainer, start: float, end: float
) -> list[Any]:
    """Its packets. A silent track is left out, so that nobody is asked to listen for it."""
    if not original.streams.audio:
        return []
    # A phone may add a track of spatial sound, which FFmpeg cannot read, to an ordinary one.
    stream = next((each for each in original.streams.audio if each.codec_context), None)
    if not stream:
        raise _unreadable(source, "its sound is of a kind that cannot be read")
    graph = Graph()
    filters = [
        f"atrim=start={start:f}:end={end:f}",
        f"asetpts=PTS-({start:f})/TB",
        f"aresample={_SAMPLE_RATE}:async=1:first_pts=0",
        "aformat=sample_fmts=fltp:channel_layouts=stereo",
        "abuffersink",
    ]
    _connect(graph, graph.add_abuffer(template=stream), filters)
    frames = [*_through(graph, original.decode(stream))]
    if not any(np.abs(frame.to_ndarray()).max() > _SILENCE for frame in frames):
        return []
    coder = copy.add_stream("aac", _SAMPLE_RATE, layout="stereo", bit_rate=128_000)
    return [packet for frame in (*frames, None) for packet in coder.encode(frame)]


def _connect(graph: Graph, entry: Any, filters: Sequence[str]) -> None:
    named = (each.partition("=") for each in filters)
    graph.link_nodes(entry, *(graph.add(name, options or None) for name, _, options in named))
    graph.configure()


def _through(graph: Graph, frames: Iterable[Any]) -> Iterator[Any]:
    for frame in chain(frames, [None]):
        try:
            graph.push(frame)
            while True:
                yield graph.pull()
        except av.BlockingIOError:
            continue
        except av.EOFError:
            return
