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
    stored_in,
    with_retries,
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


def _locked_profile(path: Path) -> AbstractContextManager[None]:
    """Keep other copies of the program from changing a profile."""
    refusal = f"{quoted(path.stem)} is in use by a running tttac"
    return locked(path.with_name(name_key(path.stem) + SUFFIX), refusal)


def place_for(name: str, overwrite: bool = False) -> Path:
    """The file to save a profile in. A name that is taken is refused, unless `overwrite` is set."""
    path = folder() / f"{checked_name(name)}{SUFFIX}"
    check_type("overwrite", overwrite, int, "True or False")
    taken = find(name)
    if taken and not overwrite:
        raise NameTakenError(f"a profile called {quoted(taken.stem)} already exists")
    return taken or path


@contextmanager
def claimed(name: str, overwrite: bool = False) -> Iterator[Path]:
    """`place_for`, with the file locked during the block. A refusal creates no lock file."""
    with _locked_profile(place_for(name, overwrite)):
        yield place_for(name, overwrite)  # Another copy may have saved it meanwhile.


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
    source = existing(old)
    target = folder() / f"{checked_name(new)}{SUFFIX}"
    with _locked_profile(source), explained("rename", source):
        if name_key(old) == name_key(new):  # Only the letter case changes.
            return with_retries(lambda: source.rename(target))
        with claimed(new):
            return with_retries(lambda: source.rename(target))


def delete(path: Path) -> None:
    with _locked_profile(path), explained("delete", path):
        with_retries(path.unlink)
