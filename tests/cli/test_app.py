import subprocess
import sys

import pytest

from support import facerecall


def imported_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_help_and_analysis_import_nothing_that_they_do_not_need():
    assert not imported_by("import facerecall.cli.app") & {"numpy", "pandas"}
    assert not imported_by("import facerecall.analysis.report.writing") & {
        "psychopy",
        "pyglet",
        "mediapipe",
    }


@pytest.mark.parametrize(
    "command", ["check", "status", "report", "verify", "simulate", "judge", "rebuild"]
)
def test_a_folder_that_is_not_a_study_is_named_and_left_empty(command, tmp_path):
    assert "facerecall init" in facerecall(command, tmp_path, code=1)
    assert not any(tmp_path.iterdir())


def test_a_system_error_is_one_line_that_names_the_file(tmp_path):
    (tmp_path / "file").touch()
    assert facerecall("thesis", "--out", tmp_path / "file", code=1).startswith(
        str(tmp_path / "file")
    )
