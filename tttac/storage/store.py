"""The user's named profiles."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from tttac.storage.files import (
    SUFFIX,
    check_writable,
    explained,
    home,
    locked,
    patiently,
    stored_in,
    write_atomically,
)
from tttac.storage.format import Stored, Summary, encode, read_agent, read_summary
from tttac.storage.names import checked_name, name_key
from tttac.support.errors import NameTakenError, UserError, check_type, quoted


class Listing(NamedTuple):
    profiles: list[Summary]
    damaged: dict[Path, UserError]


def listing_of(paths: list[Path]) -> Listing:
    listing = Listing([], {})
    for path in paths:
        try:
            listing.profiles.append(read_summary(path))
        except UserError as error:
            listing.damaged[path] = error
    return listing


def folder() -> Path:
    return home() / "profiles"


def list_profiles() -> Listing:
    return listing_of(sorted(stored_in(folder()), key=lambda path: path.name.casefold()))


def find(name: str) -> Path | None:
    """The file of a profile, whatever the letter case."""
    key = name_key(name)
    matches = [path for path in stored_in(folder()) if name_key(path.stem) == key]
    return min(matches, key=lambda path: path.stem != name, default=None)


def existing(name: str) -> Path:
    if (path := find(name)) is None:
        raise UserError(f"there is no profile called {quoted(name)}")
    return path


def held(path: Path) -> AbstractContextManager[None]:
    """Keep other copies of the program from changing a profile."""
    refusal = f"{quoted(path.stem)} is in use by a running tttac"
    return locked(path.with_name(name_key(path.stem) + SUFFIX), refusal)


def place_for(name: str, overwrite: bool = False) -> Path:
    """The file to save a profile in, if that would replace nothing unasked."""
    path = folder() / f"{checked_name(name)}{SUFFIX}"
    check_type("overwrite", overwrite, int, "True or False")
    taken = find(name)
    if taken and not overwrite:
        raise NameTakenError(f"a profile called {quoted(taken.stem)} already exists")
    return taken or path


@contextmanager
def claimed(name: str, overwrite: bool = False) -> Iterator[Path]:
    """That file, held for as long as the block runs. A refusal leaves not even a lock behind."""
    with held(place_for(name, overwrite)):
        yield place_for(name, overwrite)  # another copy may have saved it meanwhile


def write(path: Path, agent: Stored, figures: Mapping[str, float] | None = None) -> None:
    """`figures` are the strength that lists show for a table."""
    write_atomically(path, encode(agent, figures))


def save(
    name: str, agent: Stored, overwrite: bool = False, figures: Mapping[str, float] | None = None
) -> Path:
    with claimed(name, overwrite) as path:
        write(path, agent, figures)
    return path


def export(name: str, target: Path, overwrite: bool = False) -> None:
    source = existing(name)
    check_writable(target, overwrite)
    write(target, read_agent(source), read_summary(source).latest)


def rename(old: str, new: str) -> Path:
    source, target = existing(old), folder() / f"{checked_name(new)}{SUFFIX}"
    with held(source), explained("rename", source):
        if name_key(old) == name_key(new):  # only the letter case changes
            return patiently(lambda: source.rename(target))
        with claimed(new):
            return patiently(lambda: source.rename(target))


def delete(path: Path) -> None:
    with held(path), explained("delete", path):
        patiently(path.unlink)
