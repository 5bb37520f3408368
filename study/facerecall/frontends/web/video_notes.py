"""A video without its title, place and other notes, which could tell a visitor who is in it.

Each note is blanked where it lies, so that nothing else in the file moves.
"""

_MP4_CONTAINERS, _MP4_NOTES = (b"moov", b"trak"), (b"udta", b"meta", b"uuid")
# The segment, its information, its tracks and each track (RFC 9559).
_WEBM_CONTAINERS = (0x18538067, 0x1549A966, 0x1654AE6B, 0xAE)
# The title, a track's name, tags, chapters and attachments.
_WEBM_NOTES = (0x7BA9, 0x536E, 0x1254C367, 0x1043A770, 0x1941A469)
_WEBM_START, _WEBM_VOID = b"\x1a\x45\xdf\xa3", b"\xec"


def without_notes(video: bytes) -> bytearray:
    content = bytearray(video)
    step = _past_webm_element if video.startswith(_WEBM_START) else _past_mp4_box
    at = 0
    while at < len(content):
        at = step(content, at)
    return content


def _past_mp4_box(content: bytearray, at: int) -> int:
    size, kind, inside = _number(content, at, 4), bytes(content[at + 4 : at + 8]), at + 8
    if size == 1:
        size, inside = _number(content, inside, 8), inside + 8
    end = max(inside, min(at + size, len(content)) if size else len(content))
    if kind in _MP4_NOTES:
        content[at + 4 : at + 8], content[inside:end] = b"free", bytes(end - inside)
    return inside if kind in _MP4_CONTAINERS else end


def _past_webm_element(content: bytearray, at: int) -> int:
    # An element's name and its size each begin with as many zero bits as they have further bytes.
    name_bytes = 9 - content[at].bit_length()
    size_bytes = 9 - _number(content, at + name_bytes, 1).bit_length()
    name, inside = _number(content, at, name_bytes), at + name_bytes + size_bytes
    unknown = (1 << 7 * size_bytes) - 1
    size = _number(content, at + name_bytes, size_bytes) & unknown
    if name in _WEBM_CONTAINERS or size == unknown:
        return inside
    if name in _WEBM_NOTES and inside + size <= len(content):
        width = min(8, inside - at - 1)
        left = inside + size - at - 1 - width
        void = _WEBM_VOID + (2 ** (7 * width) + left).to_bytes(width) + bytes(left)
        content[at : inside + size] = void
    return inside + size


def _number(content: bytearray, at: int, length: int) -> int:
    return int.from_bytes(content[at : at + length])
