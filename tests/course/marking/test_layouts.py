import io
import sys
import zipfile
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tttac.course.exercises import EXERCISES
from tttac.course.marking.hand_ins import safe_file_name
from tttac.course.marking.layouts import find_hand_ins
from tttac.support.errors import UserError

RETURNS = EXERCISES["returns"]
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need special rights")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(files, folder="class"):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def students(folder, **options):
    return {hand_in.name: hand_in for hand_in in find_hand_ins(folder, **options)[0]}


def answers(folder, **options):
    """The text of the file that would be marked for each student."""
    found = {}
    for name, hand_in in students(folder, **options).items():
        candidates = hand_in.candidates(RETURNS)
        found[name] = hand_in.files[candidates[0]].decode() if candidates else None
    return found


MOODLE = {
    "Ann Lee_11_assignsubmission_file/03_returns.py": "ann",
    "Ann Lee_11_assignsubmission_onlinetext/onlinetext.html": "",
    "王小明_12_assignsubmission_file_/work.zip": zipped({"course/03_returns.py": "wang"}),
    "Bo Ek_13_assignsubmission_file_03_returns.py": "bo",
    "Cy Oz_14_assignsubmission_onlinetext/onlinetext.html": "",
    "__MACOSX/._Ann Lee_11_assignsubmission_file": "",
}
CANVAS = {
    "leeann_11_901_03_returns.py": "older",
    "leeann_11_905_03_returns-1.py": "ann",
    "leeann_11_906_helper-2.py": "",
    "ekbo_LATE_13_903_work.zip": zipped({"a/03_returns.py": "bo", "__MACOSX/03_returns.py": ""}),
    "ozcy_14_text.html": "",
    "anon_Xy3Zq_904_03_returns.py": "anonymous",
}


@pytest.mark.parametrize("form", ["folder", "zip", "zip of the folder", "zip in a folder"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (MOODLE, {"Ann Lee": "ann", "Bo Ek": "bo", "Cy Oz": None, "王小明": "wang"}),
        (CANVAS, {"anon_Xy3Zq": "anonymous", "ekbo": "bo", "leeann": "ann", "ozcy": None}),
    ],
)
def test_a_download_is_read_in_every_form(form, files, expected):
    if form == "zip of the folder":
        files = {f"download/{name}": content for name, content in files.items()}
    write(files if form == "folder" else {"all.zip": zipped(files)})
    assert (
        answers("class" if form in ("folder", "zip in a folder") else "class/all.zip") == expected
    )


def test_canvas_files_get_their_own_names_back():
    found = students(write(CANVAS))
    assert PurePosixPath("helper.py") in found["leeann"].files
    assert (found["ekbo"].identifier, found["ekbo"].late) == ("13", True)
    assert not found["leeann"].late


def test_nobody_is_merged_with_a_namesake_or_left_out():
    files = {
        "Ann_1_assignsubmission_file/03_returns.py": "a",
        "Ann_2_assignsubmission_file/03_returns.py": "b",
        "bo/03_returns.py": "c",
        "bo.zip": zipped({"03_returns.py": "d"}),
        "hw_2027_1_cy.zip": zipped({"03_returns.py": "e"}),
        "hw_2027_1_di.zip": zipped({"03_returns.py": "f"}),
        "ed.rar": "",
        "notes.txt": "",
    }
    write(files)
    Path("class/empty").mkdir()
    assert answers("class") == {
        "Ann (1)": "a",
        "Ann (2)": "b",
        "bo": "c",
        "bo (2)": "d",
        "ed.rar": None,
        "empty": None,
        "hw_2027_1_cy": "e",
        "hw_2027_1_di": "f",
    }
    assert find_hand_ins("class")[1] == ["notes.txt"]


def test_loose_files_are_one_student_unless_they_carry_names():
    assert answers(write({"03_returns.py": "a", "runs/log.txt": ""}, "ann")) == {"ann": "a"}
    write({"ann_03_returns.py": "a", "bo_03_returns.py": "b"})
    assert answers("class") == {"ann": "a", "bo": "b"}


def test_gradescope_takes_one_student():
    write({"03_returns.py": "new", "old/03_returns.py": "old"}, "ann")
    assert answers("ann", one_student=True) == {"ann": "new"}
    Path("empty").mkdir()
    assert answers("empty", one_student=True) == {"empty": None}
    with pytest.raises(UserError, match="holds 4"):
        find_hand_ins(write(MOODLE), one_student=True)


@pytest.mark.parametrize(
    ("marked", "other"),
    [
        ("03_returns.py", "old/03_returns.py"),
        ("deep/03_returns.py", "test_03_returns.py"),
        ("03_returns (1).py", "03_returns.py"),
        ("03_returns-10.py", "03_returns-9.py"),
        ("a/03_returns.py", "b/03_returns.py"),
        ("03_Returns.PY", "returns.py"),
        ("03_returns_final.py", ".ipynb_checkpoints/03_returns.py"),
    ],
)
def test_the_rule_for_two_candidates(marked, other):
    write({marked: "marked", other: "other"}, "class/ann")
    assert answers("class") == {"ann": "marked"}


def test_an_edited_file_comes_before_the_starter():
    starter = RETURNS.starter.replace("\n", "\r\n").encode("utf-8-sig")
    write({"03_returns.py": starter, "mine/returns.py": "edited"}, "class/ann")
    assert answers("class") == {"ann": "edited"}


def with_flags(data, flags):
    """Sets the flags of the first file in a zip's directory."""
    start = data.index(b"PK\x01\x02") + 8
    return data[:start] + flags.to_bytes(2, "little") + data[start + 2 :]


GOOD = zipped({"03_returns.py": "good"}, zipfile.ZIP_STORED)
BAD_ZIPS = {
    "not a zip": GOOD[:40],
    "damaged": GOOD.replace(b"good", b"gold"),
    "encrypted": with_flags(GOOD, 1),
    "too large": zipped({"03_returns.py": " " * 2**21}),
    "leads out": zipped({"../../03_returns.py": "", "/03_returns.py": "", "C:\\03_returns.py": ""}),
    "folders deep": zipped({"a/" * 2000 + "03_returns.py": ""}),
}


@pytest.mark.parametrize("cause", BAD_ZIPS)
def test_a_bad_zip_costs_only_its_student(cause):
    files = {"ann.zip": BAD_ZIPS[cause], "bo.zip": GOOD}
    write(files)
    write({"all.zip": zipped(files)}, ".")
    for folder in ("class", "all.zip"):
        assert answers(folder) == {"ann": None, "bo": "good"}
        assert cause in students(folder)["ann"].problems[0]


def test_the_answer_is_kept_when_a_hand_in_is_too_large():
    logs = {f"0/{number}.txt": "" for number in range(600)}
    write({"ann.zip": zipped(logs | {"z/03_returns.py": "kept"})})
    assert answers("class") == {"ann": "kept"}


def test_names_in_a_zip_from_macos_are_read_as_utf8():
    write({"all.zip": with_flags(zipped({"Zoe\u0308/03_returns.py": "", "bo/a": ""}), 0)})
    assert list(students("class/all.zip")) == ["bo", "Zoë"]


@needs_links
def test_a_link_may_name_a_student_but_not_lead_out_of_a_hand_in():
    write({"03_returns.py": "ann"}, "elsewhere")
    write({"bo/notes.txt": "", "cy/work.txt": "cy"})
    Path("class/ann").symlink_to("../elsewhere")
    Path("class/bo/03_returns.py").symlink_to("../ann/03_returns.py")
    Path("class/cy/03_returns.py").symlink_to("work.txt")
    Path("class/cy/loop").symlink_to(".")
    Path("class/di").symlink_to("nowhere")
    assert answers("class") == {"ann": "ann", "bo": None, "cy": "cy", "di": None}
    assert "link" in students("class")["bo"].problems[0]


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("missing", "cannot be read"), ("class/a.txt", "neither"), ("class", "no students")],
)
def test_a_folder_without_students_is_refused(folder, cause):
    write({"a.txt": ""})
    with pytest.raises(UserError, match=cause):
        find_hand_ins(folder)


@given(st.text() | st.sampled_from(["..", "CON", "nul.txt", "a/../b", "C:x", "\x1b[2J"]))
def test_a_safe_file_name_stays_in_its_folder(text):
    name = safe_file_name(text)
    assert name.strip(". ") == name != ""
    assert not set(name) & set('/\\:*?"<>|\0\x1b')
    assert name.partition(".")[0].upper() not in ("CON", "NUL")
