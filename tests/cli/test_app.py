import subprocess
import sys
import tomllib

import nbformat
import pytest

from facerecall.analysis.report.writing import run_notebooks
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.written import Written
from support import REPOSITORY, facerecall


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


def test_the_version_is_the_projects():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert facerecall("--version") == f"facerecall {project['version']}\n"


@pytest.mark.parametrize(
    ("message", "remedy"),
    [
        ("dlopen(lib_gpboost.dylib): Library not loaded: /opt/libomp.dylib", "brew install libomp"),
        ("libgomp.so.1: cannot open shared object file", "apt install libgomp1"),
        ("Could not find module 'lib_gpboost.dll' (or one of its dependencies)", "VCRedist"),
    ],
)
def test_a_missing_library_is_named_and_no_notebook_is_blamed(
    message, remedy, monkeypatch, tmp_path
):
    (tmp_path / "gpboost.py").write_text(f"raise OSError({message!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    cell = nbformat.v4.new_code_cell("import gpboost")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), notebook := tmp_path / "a.ipynb")
    with pytest.raises(UserError, match=remedy) as refusal:
        run_notebooks([notebook], Written(tmp_path), {})
    assert "notebook" not in str(refusal.value)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "gpboost", raising=False)
    assert remedy in facerecall("thesis", "--out", tmp_path / "thesis", code=1)
