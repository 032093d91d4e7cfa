"""Finding the students in a folder, which may be laid out as Moodle or Canvas download it."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tttac.course.marking.hand_ins import OTHER_ARCHIVES, HandIn, exercise_in_name, plain_text
from tttac.course.marking.items import Item, folder_items, item_at
from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.support.progress import report

MOST_STUDENTS = 5_000

# A folder "Ann Lee_123_assignsubmission_file", or a file with "_03_returns.py" after that.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# "leeann_LATE_123_456_03_returns-1.py" is the user 123 and the upload 456. In anonymous marking,
# "anon_" and a code take the place of the name and the user.
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_(?P<late>(?i:late)_)?(?P<id>[1-9]\d*)"
    r"|(?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5}))"
    r"_(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|text\.html|link\.html)"
)
_NAME_BEFORE_EXERCISE = re.compile(r"(.+?)[-_ ]+\d\d?[-_. ]*[a-z][a-z_]*\.py", re.IGNORECASE)


def find_hand_ins(folder: object, one_student: bool = False) -> tuple[list[HandIn], list[str]]:
    """Return the students in the order of their names, and the files that belong to no student.

    With `one_student`, a folder that directly holds an answer is a single student's.
    """
    path = typed_path(folder)
    items = _top_items(path)
    has_loose_answers = any(_is_loose_answer(item) for item in items)
    whole = HandIn(path.resolve().name.removesuffix(".zip"), items=items)

    hand_ins, ignored = _group_by_student(_with_downloads_opened(items))
    for hand_in in hand_ins:
        report()
        hand_in.read_files()
    has_students = any(hand_in.site or _has_answers(hand_in) for hand_in in hand_ins)
    is_one_student = has_loose_answers and (one_student or not has_students)
    if is_one_student or (one_student and not hand_ins):
        if path.is_dir():
            whole.items = folder_items(path, boundary=path.resolve())
        whole.read_files()
        hand_ins = [whole]
        ignored = []

    if not hand_ins:
        raise UserError(f"there are no students in {quoted(path)}: each is a subfolder or a zip")
    if one_student and len(hand_ins) > 1:
        raise UserError(
            f"Gradescope takes one student's marks, and {quoted(path)} holds {len(hand_ins)}"
        )
    _make_names_unique(hand_ins)
    hand_ins.sort(key=lambda hand_in: hand_in.name.casefold())
    return hand_ins, ignored


def _top_items(path: Path) -> list[Item]:
    try:
        if path.is_dir():
            return folder_items(path)
        archive = item_at(path)
        if archive.children is None:
            raise UserError("it is neither a folder nor a zip")
        items = archive.children()
        # A zip that was made from a folder holds just that folder.
        if len(items) == 1 and not items[0].is_zip and not _is_named_by_site(items[0]):
            return items[0].children() if items[0].children else items
        return items
    except UserError as error:
        raise UserError(f"cannot mark {quoted(path)}: {error}") from None


def _with_downloads_opened(items: list[Item]) -> list[Item]:
    """Replace each zip or folder that is a site's whole download by the items in it."""
    opened = []
    for item in items:
        report()
        inside = []
        if item.children and not _is_named_by_site(item):
            with suppress(UserError):  # It counts as a student, whose marks give the cause.
                inside = item.children()
        named = [child for child in inside if _is_named_by_site(child)]
        is_download = 2 * len(named) > len(inside)
        opened += inside if is_download else [item]
    return opened


def _is_named_by_site(item: Item) -> bool:
    return bool(_MOODLE.fullmatch(item.name) or _CANVAS.fullmatch(item.name))


def _is_loose_answer(item: Item) -> bool:
    is_answer = item.read is not None and exercise_in_name(item.name) is not None
    return is_answer and not _is_named_by_site(item)


def _has_answers(hand_in: HandIn) -> bool:
    return any(exercise_in_name(path.name) for path in hand_in.files)


def _group_by_student(items: list[Item]) -> tuple[list[HandIn], list[str]]:
    students: dict[object, HandIn] = {}
    ignored = []
    not_canvas = _only_resembling_canvas(items)
    loose_answers = [item for item in items if _is_loose_answer(item)]
    answers_have_names = all(_NAME_BEFORE_EXERCISE.fullmatch(item.name) for item in loose_answers)

    for index, item in enumerate(sorted(items, key=_upload_number, reverse=True)):
        moodle = _MOODLE.fullmatch(item.name)
        canvas = None if item.name in not_canvas else _CANVAS.fullmatch(item.name)
        named = _NAME_BEFORE_EXERCISE.fullmatch(item.name)
        if moodle:
            new = HandIn(moodle["name"], "moodle", moodle["id"])
            hand_in = students.setdefault((new.site, new.name, new.identifier), new)
            has_file_name = moodle["file"].removesuffix(".zip") != ""
            hand_in.items.append(replace(item, name=moodle["file"]) if has_file_name else item)
        elif canvas:
            new = HandIn(canvas["name"] or canvas["anonymous"] or "", "canvas", canvas["id"])
            hand_in = students.setdefault((new.site, new.name, new.identifier), new)
            hand_in.late |= bool(canvas["late"] or canvas["anonymous_late"])
            _add_canvas_upload(hand_in, item, canvas)
        elif item.children or item.name.lower().endswith(OTHER_ARCHIVES):
            name = item.name[: -len(".zip")] if item.is_zip else item.name
            students[index] = HandIn(name, items=[item])
        elif named and answers_have_names and _is_loose_answer(item):
            students.setdefault(named[1], HandIn(named[1])).items.append(item)
        else:
            ignored.append(plain_text(item.name))
    if len(students) > MOST_STUDENTS:
        raise UserError(f"at most {MOST_STUDENTS:,} students can be marked, not {len(students):,}")
    return list(students.values()), ignored


def _only_resembling_canvas(items: list[Item]) -> set[str]:
    """Names such as hw_2027_1_ann.zip and hw_2027_1_bob.zip. Canvas numbers each upload anew."""
    uploads = {}
    for item in items:
        match = _CANVAS.fullmatch(item.name)
        if match and item.children:
            uploads[item.name] = (match["name"], match["id"], match["upload"], item.is_zip)
    counts = Counter(uploads.values())
    return {name for name, upload in uploads.items() if counts[upload] > 1}


def _upload_number(item: Item) -> int:
    match = _CANVAS.fullmatch(item.name)
    return int(match["upload"] or 0) if match else 0


def _add_canvas_upload(hand_in: HandIn, item: Item, match: re.Match[str]) -> None:
    """Give the file its own name back, so that the student's other files can import it.

    The newest upload comes first. An older one of the same name goes into a subfolder.
    """
    name = re.sub(r"-\d+(?=\.\w+$)", "", match["file"] or item.name)
    upload = replace(item, name=name)
    if any(other.name == name for other in hand_in.items):
        hand_in.items.append(Item(f"upload {match['upload']}", children=lambda: [upload]))
    else:
        hand_in.items.append(upload)


def _make_names_unique(hand_ins: list[HandIn]) -> None:
    """Students who share a name get their identifier after it, or else a number."""
    for hand_in in hand_ins:
        hand_in.name = plain_text(hand_in.name) or hand_in.identifier or "unnamed"
    counts = Counter(hand_in.name for hand_in in hand_ins)
    taken = set()
    for hand_in in hand_ins:
        if counts[hand_in.name] > 1 and hand_in.identifier:
            hand_in.name += f" ({hand_in.identifier})"
        name = hand_in.name
        number = 1
        while hand_in.name in taken:
            number += 1
            hand_in.name = f"{name} ({number})"
        taken.add(hand_in.name)
