import pytest

from facerecall.faces.landmarks import read_tem
from facerecall.plumbing.errors import UserError


def test_a_count_too_long_to_be_a_number_is_refused(tmp_path):
    (path := tmp_path / "a.tem").write_text("9" * 5000 + "\n1 2\n")
    with pytest.raises(UserError, match="must begin with 189 or 3"):
        read_tem(path)
