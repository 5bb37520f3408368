"""A drive that cannot lock files, as some network drives cannot."""

import errno
import os

import pytest

from facerecall.plumbing.errors import UserError
from support import facerecall, take_part


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_drive_without_locks_is_named_with_the_cause_and_the_remedy(lineup, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.raises(UserError) as refusal:
        take_part(lineup, "p1")
    for printed in (
        str(refusal.value),
        facerecall("check", lineup, code=1),
        facerecall("serve", lineup, code=1),
        facerecall("simulate", lineup, code=1),
    ):
        assert str(lineup) in printed
        assert "cannot lock files" in printed
        assert "own disk" in printed
