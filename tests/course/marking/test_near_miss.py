import pytest

import tttac
from tttac.course.exercises import EXERCISES


@pytest.mark.parametrize("name", ["03_returns.py.txt", "03_Returns.ipynb"])
def test_an_answer_of_the_wrong_file_type_is_named(name, tmp_path):
    student = tmp_path / "class" / "ann"
    student.mkdir(parents=True)
    (student / name).write_text(EXERCISES["returns"].reference, encoding="utf-8")
    [marks] = tttac.grade(student.parent, exercises="returns").to_json()["students"]
    assert marks["score"] == 0
    assert f"{name} was not marked" in marks["exercises"]["returns"]["message"]
