"""A check that a participant hears their device, before a video that has sound."""

import io
import wave

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.screens import Screen, Widgets

SOUND_CHECK = "sound_check"
_TRIES = ("sound_check", "sound_check_again", "sound_check_last")
_COUNTS = tuple(map(str, range(1, 9)))
_SAMPLE_RATE, _HERTZ = 8000, 880  # a phone's speaker gives little below 500
_BEEP_SECONDS, _GAP_SECONDS, _PAUSE_SECONDS = 0.2, 0.3, 2


def check_sound(study: Context) -> Step[None]:
    """Count some beeps. Whoever fails three times is screened out."""
    random = np.random.default_rng(study.seed(SOUND_CHECK))
    buttons = {name: name for name in _COUNTS} | study.buttons("no_sound")
    for text, beeps in zip(_TRIES, random.permutation(range(2, 8)).tolist(), strict=False):
        wrong = [name for name in buttons if name != str(beeps)]
        response = yield Screen(
            "message",
            SOUND_CHECK,
            text=study.text(text),
            beeps=beeps,
            widgets=Widgets(buttons, scale=_COUNTS),
            answer=str(beeps),
            notes={"excludes": wrong} if text == _TRIES[-1] else {},
        )
        if response.choice not in wrong:
            return


def beeps_as_wav(count: int) -> bytes:
    """A group of them, and then a pause. Front ends play it over and over."""
    times = np.arange(round(_BEEP_SECONDS * _SAMPLE_RATE)) / _SAMPLE_RATE
    beep = np.sin(2 * np.pi * _HERTZ * times) * np.sqrt(np.sin(np.pi * times / _BEEP_SECONDS))
    gap, pause = (np.zeros(round(each * _SAMPLE_RATE)) for each in (_GAP_SECONDS, _PAUSE_SECONDS))
    samples = np.concatenate([*[gap, beep] * count, pause])
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, _SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((10_000 * samples).astype("<i2").tobytes())
    return content.getvalue()
