import shutil

import pytest

from station import virtual_screen


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with virtual_screen(1366, 768) as name:
        yield name
