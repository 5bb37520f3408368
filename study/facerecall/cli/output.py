"""What the commands print."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import typer


def say(text: str = "") -> None:
    typer.echo(text)


def warn(text: str) -> None:
    typer.secho(text, err=True, fg="yellow")


def left_out(problem: str) -> None:
    warn(f"Left out: {problem}")


def command(*words: str | Path) -> str:
    """A command that can be pasted into this system's shell."""
    program = sys.argv[0] if Path(sys.argv[0]).stem == "facerecall" else "facerecall"
    if shutil.which("facerecall") == program:
        program = "facerecall"
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([program, *map(str, words)])
