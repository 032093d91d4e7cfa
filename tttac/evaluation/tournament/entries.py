"""The entries of a tournament: the agents that are named, and the profiles in named folders."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from tttac.agent.search.player import split_budget
from tttac.evaluation.agents import Agent, AgentLike, load
from tttac.storage import store
from tttac.storage.files import SUFFIX
from tttac.storage.names import BUILT_IN, name_key
from tttac.storage.own_agents import Source, is_own_agent
from tttac.support.errors import UserError, check_type, printable, quoted
from tttac.support.paths import typed_path

MOST_ENTRIES = 500
_MOST_FILES = 10 * MOST_ENTRIES
_NOT_STUDENTS = ("__pycache__", "__MACOSX")
_NOT_RUN = "a folder's code is never run: name the file itself, or hand in a table"


@dataclass(frozen=True)
class Entry:
    name: str
    agent: AgentLike
    is_code_file: bool = False
    problem: str | None = None
    """Why it cannot take part, if that is known before loading it."""
    key: str = ""
    """A name that does not depend on the other entries. `name` may be longer, to be unique."""


def gather(given: Any) -> tuple[list[Entry], list[str]]:
    """Return the entries, each once and with a unique name, and the ignored files in folders."""
    is_collection = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    entries: dict[object, Entry] = {}
    ignored: list[str] = []
    for item in given if is_collection else [given]:
        if isinstance(item, Agent) or is_own_agent(item):
            agent = load(item)
            entries[id(item)] = Entry(printable(agent.name), agent)
            continue
        check_type("an entry", item, str | os.PathLike, "an agent or a folder")
        if folder := _as_folder(item):
            for path, entry in _entries_in(folder, ignored):
                entries.setdefault(path, entry)
        else:
            identity, entry = _named_entry(item)
            entries[identity] = entry
    if len(entries) > MOST_ENTRIES:
        raise UserError(f"a tournament has at most {MOST_ENTRIES} entries, not {len(entries):,}")
    if not entries:
        raise UserError(f"there are no entries: name agents, or a folder of {SUFFIX} files")
    return _with_unique_names(list(entries.values())), ignored


def _is_known(item: object) -> bool:
    return isinstance(item, str) and (name_key(item) in BUILT_IN or bool(store.find(item)))


def _as_folder(item: object) -> Path | None:
    path = typed_path(item)
    return path if os.path.isdir(path) and not _is_known(item) else None  # noqa: PTH112


def _named_entry(item: str | os.PathLike[str]) -> tuple[object, Entry]:
    text = os.fspath(item).strip()
    if _is_known(item):
        return name_key(text), Entry(text, item)
    path = typed_path(item)
    without_search = text.rpartition("+")[0] if _has_search_budget(text) else text
    is_code = Source.parse(without_search) is not None
    name = printable(path.name.removesuffix(SUFFIX))
    agent = str(path) if is_code and "@" not in text else item
    key = path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else name
    return path, Entry(name, agent, is_code, key=key)


def _has_search_budget(text: str) -> bool:
    try:
        return split_budget(text)[1] is not None
    except UserError:
        return False  # Loading the agent will report the error.


def _entries_in(folder: Path, ignored: list[str]) -> Iterator[tuple[Path, Entry]]:
    """Subfolders are included, because course sites give each student one."""
    unreadable: list[OSError] = []
    paths = sorted(islice(_files(folder, unreadable), _MOST_FILES + 1))
    if len(paths) > _MOST_FILES:
        raise UserError(f"{quoted(folder)} holds over {_MOST_FILES:,} files: name a smaller folder")
    for path in paths:
        name = path.relative_to(folder).as_posix()
        suffix = path.suffix.lower()
        if suffix == SUFFIX:
            yield path, Entry(printable(name[: -len(SUFFIX)]), path)
        elif suffix == ".py":
            yield path, Entry(printable(name), path, problem=_NOT_RUN)
        else:
            ignored.append(printable(name))
    for error in unreadable:
        path = Path(error.filename)
        yield path, Entry(printable(path.name), path, problem=f"cannot read it: {error.strerror}")


def _files(folder: Path, unreadable: list[OSError]) -> Iterator[Path]:
    """Links are followed, except into a folder that the walk is already inside."""
    for parent, folders, files in os.walk(folder, onerror=unreadable.append, followlinks=True):
        inside = {path.resolve() for path in [Path(parent), *Path(parent).parents]}
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".")
            and name not in _NOT_STUDENTS
            and Path(parent, name).resolve() not in inside
        ]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def _with_unique_names(entries: list[Entry]) -> list[Entry]:
    """Add the folder's name to files that share a name, and then a number if that is needed."""
    shared = Counter(entry.name for entry in entries)
    used: Counter[str] = Counter()
    named = []
    for entry in entries:
        name = entry.name
        entry = replace(entry, key=entry.key or name)
        if shared[name] > 1 and isinstance(entry.agent, str | os.PathLike):
            folder = Path(entry.agent).parents[name.count("/")].name
            name = f"{printable(folder)}/{name}" if folder else name
        used[name] += 1
        named.append(replace(entry, name=name if used[name] == 1 else f"{name} ({used[name]})"))
    return named
