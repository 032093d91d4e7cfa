"""One student's files, and which of them is the answer to each exercise."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tttac.course.exercises import EXERCISES, Exercise, exercise_of_file
from tttac.course.marking.items import MOST_ZIP_BYTES, Item
from tttac.support.errors import UserError

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_MOST_FILE_BYTES = 2**20
_MOST_BYTES = 5 * 2**20
_MOST_FILES = 500
_MOST_ITEMS = 10_000
_MOST_DEPTH = 12
_NAME_IN_FILE_NAME = re.compile(rf"(?:^|\d[-_. ]*)({'|'.join(EXERCISES)})(?![a-z]).*\.py$")
_COPY_NUMBER = re.compile(r"(?:-(\d{1,9})|\((\d{1,9})\))\.py$", re.IGNORECASE)
_DIRECTION_CONTROLS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


@dataclass
class HandIn:
    name: str
    site: str | None = None
    """This is "moodle" or "canvas" if the files are named as that site names them."""
    identifier: str | None = None
    late: bool = False
    items: list[Item] = field(default_factory=list)
    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """What could not be read, and why."""

    def read_files(self) -> None:
        """Read the items into memory, so that no student's code can change them later."""
        found = sorted(self._walk(), key=lambda pair: _importance(pair[0]))
        self.items = []
        total = 0
        for path, item in found:
            assert item.read is not None
            try:
                if path.suffix.lower() in OTHER_ARCHIVES:
                    raise UserError("the only archives that are read are zips")
                if item.size > _MOST_FILE_BYTES:
                    raise UserError("it is too large: over 1 MB")
                if total + item.size > _MOST_BYTES or len(self.files) == _MOST_FILES:
                    raise UserError(f"the hand-in is too large: over 5 MB or {_MOST_FILES} files")
                self.files[path] = item.read()
                total += item.size
            except UserError as error:
                self._leave_out(path, error)

    def _walk(self) -> Iterator[tuple[PurePosixPath, Item]]:
        """Every file with its path. A zip counts as a folder."""
        waiting = deque((PurePosixPath(), item) for item in self.items)
        zip_bytes = 0
        for _ in range(_MOST_ITEMS):
            if not waiting:
                return
            folder, item = waiting.popleft()
            path = folder / safe_file_name(item.name)
            if item.children is None:
                yield path, item
                continue
            zip_bytes += item.size
            try:
                if len(path.parts) > _MOST_DEPTH:
                    raise UserError(f"it is over {_MOST_DEPTH} folders deep")
                if item.size and zip_bytes > MOST_ZIP_BYTES:
                    raise UserError(f"the zips are too large: over {MOST_ZIP_BYTES // 2**20} MB")
                waiting.extend((path, child) for child in item.children())
            except UserError as error:
                self._leave_out(path, error)
        self.problems.append(f"Only the first {_MOST_ITEMS:,} files and folders were looked at.")

    def _leave_out(self, path: PurePosixPath, reason: UserError) -> None:
        self.problems.append(plain_text(f"{path} was left out, because {reason}."))

    def candidates(self, exercise: Exercise) -> list[PurePosixPath]:
        """The files that may be the answer to an exercise. The first one is marked."""

        def preference(path: PurePosixPath) -> tuple[object, ...]:
            copy = _COPY_NUMBER.search(path.name)
            copy_number = int(copy[1] or copy[2]) if copy else 0
            return (
                is_starter(self.files[path], exercise),
                not _has_given_name(path.name, exercise),
                len(path.parts),
                -copy_number,
                exercise_of_file(path.name) is None,
                path,
            )

        paths = [path for path in self.files if exercise_in_name(path.name) == exercise]
        return sorted(paths, key=preference)


def exercise_in_name(file_name: str) -> Exercise | None:
    """Like `exercise_of_file`, but this also accepts gae.py and 10_gae_final.py."""
    match = _NAME_IN_FILE_NAME.search(file_name.lower())
    loosely_named = EXERCISES[match[1]] if match else None
    return exercise_of_file(file_name) or loosely_named


def is_starter(source: bytes, exercise: Exercise) -> bool:
    """Whether a file differs from the one that the student was given only in white space."""
    return source.decode("utf-8-sig", "replace").split() == exercise.starter.split()


def _has_given_name(file_name: str, exercise: Exercise) -> bool:
    without_copy_number = _COPY_NUMBER.sub(".py", file_name).replace(" ", "")
    return without_copy_number.lower() == exercise.file_name


def _importance(path: PurePosixPath) -> tuple[bool, bool]:
    """If a hand-in is too large, the answers are kept first, and then the other Python files."""
    return exercise_in_name(path.name) is None, path.suffix.lower() != ".py"


def plain_text(text: str) -> str:
    """One line in any script, with single spaces."""
    return without_controls(" ".join(unicodedata.normalize("NFC", text).split()))


def without_controls(text: str) -> str:
    """Replace the characters that would control a terminal or reverse the text after them."""
    characters = []
    for character in text:
        is_control = unicodedata.category(character) in ("Cc", "Cs")
        changes_direction = unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
        characters.append("\ufffd" if is_control or changes_direction else character)
    return "".join(characters)


def safe_file_name(name: str) -> str:
    """A name that every system accepts, and that cannot lead to another folder."""
    name = re.sub(r'[<>:"/\\|?*]', "_", plain_text(name)).strip(". ") or "_"
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", name, re.IGNORECASE):
        return f"_{name}"  # Windows keeps these names for devices.
    return name
