"""A check that a participant hears their device, before a video that has sound."""

import io
from functools import cache

import numpy as np

from facerecall.design.kinds import Kind, NoSettings
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Response, Screen, Widgets

_TRIES = ("sound_check", "sound_check_again", "sound_check_last")
_COUNTS = tuple(map(str, range(1, 9)))
_SAMPLE_RATE, _HERTZ = 48_000, 880  # a phone's speaker gives little below 500
_BEEP_SECONDS, _GAP_SECONDS, _PAUSE_SECONDS = 0.2, 0.3, 2


def _run(study: Context, _: NoSettings) -> Step[None]:
    """Count some beeps. Whoever fails three times is screened out."""
    random = np.random.default_rng(study.seed(SOUND_CHECK.name))
    buttons = {name: name for name in _COUNTS} | study.buttons("no_sound")
    for text, beeps in zip(_TRIES, random.permutation(range(2, 8)).tolist(), strict=False):
        wrong = [name for name in buttons if name != str(beeps)]
        response = yield Screen(
            "message",
            SOUND_CHECK.name,
            text=study.text(text),
            beeps=beeps,
            widgets=Widgets(buttons, scale=_COUNTS),
            answer=str(beeps),
            notes={"excludes": wrong} if text == _TRIES[-1] else {},
        )
        if response.choice not in wrong:
            return


@cache
def beeps_as_mp4(count: int) -> bytes:
    """A group of them and then a pause, coded as a video's sound is, so that it tests that too."""
    import av  # which is slow to import

    times = np.arange(round(_BEEP_SECONDS * _SAMPLE_RATE)) / _SAMPLE_RATE
    beep = np.sin(2 * np.pi * _HERTZ * times) * np.sqrt(np.sin(np.pi * times / _BEEP_SECONDS))
    gap, pause = (np.zeros(round(each * _SAMPLE_RATE)) for each in (_GAP_SECONDS, _PAUSE_SECONDS))
    samples = np.concatenate([*[gap, beep] * count, pause])
    both_ears = np.tile(0.3 * samples, (2, 1)).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(both_ears, format="fltp", layout="stereo")
    frame.sample_rate = _SAMPLE_RATE
    with av.open(content := io.BytesIO(), "w", "mp4") as file:
        coder = file.add_stream("aac", _SAMPLE_RATE, layout="stereo")
        file.mux([*coder.encode(frame), *coder.encode(None)])
    return content.getvalue()


SOUND_CHECK: Kind[NoSettings] = Kind(
    name="sound_check",
    title="Sound check",
    settings=NoSettings,
    run=_run,
    sentence=lambda _: "passed a check that they could hear their device's sound",
    roles=(),
    is_work=False,
    simulate=lambda person: Response(str(person.screen.beeps), person.seconds),
)
