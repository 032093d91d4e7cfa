"""The text part of a profile: writing it, and checking every value that is read from it."""

import json
import math
import re
from typing import Any

from tttac.learning.code import PARTS, Code
from tttac.learning.settings import GOALS, METHODS, SPECS, Settings
from tttac.storage.checkpoint import Change, Checkpoint, Counters
from tttac.storage.history import COLUMNS, MOST_ROWS, TOTALS, History, Milestone


def as_json(part: object) -> str:
    return json.dumps(part, separators=(",", ":"))


def metadata_of(checkpoint: Checkpoint) -> dict[str, str]:
    history = checkpoint.history
    code = checkpoint.settings.code
    parts: dict[str, object] = {
        "settings": checkpoint.settings.formatted(),
        "changes": [change._asdict() for change in checkpoint.changes],
        "counters": checkpoint.counters._asdict(),
        "latest": history.latest,
        "milestones": {name: when._asdict() for name, when in history.milestones.items()},
        "history": {name: [row.get(name) for row in history.rows] for name in history.columns()},
    }
    if code:
        parts["code"] = {
            "name": code.name,
            "parts": code.parts,
            "settings": checkpoint.settings.new_method_settings(),
        }
    return {name: as_json(part) for name, part in parts.items()} | {"run": checkpoint.run_id}


def _number(value: object, kind: type = float) -> Any:
    if not isinstance(value, int | kind) or not math.isfinite(kind(value)):
        raise ValueError(f"{value} is not a number")
    return kind(value)


def _counts(named_tuple: Any, stored: dict[str, object]) -> Any:
    """Read `Counters` or a `Milestone`."""
    counts = {}
    for name, kind in named_tuple.__annotations__.items():
        counts[name] = _number(stored[name], kind)
        if not 0 <= counts[name] < 2**63:
            raise ValueError("a count is out of range")
    return named_tuple(**counts)


def read_row(stored: dict[str, object]) -> dict[str, float]:
    return {name: _number(x) for name, x in stored.items() if name in COLUMNS and x is not None}


def read_history(metadata: dict[str, str]) -> History:
    columns = json.loads(metadata["history"])
    rows = []
    for values in zip(*columns.values(), strict=True):
        row = read_row(dict(zip(columns, values, strict=True)))
        if not all(name in row for name in TOTALS):
            raise ValueError("a row of the history is incomplete")
        rows.append(row)
    if len(rows) > MOST_ROWS:
        raise ValueError("the history is too long")
    stored = json.loads(metadata["milestones"])
    milestones = {goal: _counts(Milestone, stored[goal]) for goal in GOALS if goal in stored}
    return History(tuple(rows), milestones)


def read_counters(metadata: dict[str, str]) -> Counters:
    counters: Counters = _counts(Counters, json.loads(metadata["counters"]))
    return counters


def read_code(metadata: dict[str, str]) -> Code | None:
    """Only the names of a user's code. No file is looked for, and nothing is run."""
    if "code" not in metadata:
        return None
    stored = json.loads(metadata["code"])
    name = stored["name"]
    parts = stored["parts"]
    if not isinstance(name, str) or not name.isprintable():
        raise ValueError("the name of its code is not printable text")
    if not isinstance(parts, list) or not parts or not set(parts) <= set(PARTS):
        raise ValueError("the parts of its code are unknown")
    return Code(name[:100], tuple(part for part in PARTS if part in parts))


def _read_settings_of_code(metadata: dict[str, str]) -> dict[str, Any]:
    """The settings that a user's method declares. Only that file knows their ranges."""
    if "code" not in metadata:
        return {}
    settings = json.loads(metadata["code"])["settings"]
    if not isinstance(settings, dict):
        raise ValueError("the settings of its code have no names")
    if any(name in SPECS or not name.isprintable() for name in settings):
        raise ValueError("a setting of its code has a name that is not allowed")
    return settings


def read_settings(metadata: dict[str, str]) -> Settings:
    stored = json.loads(metadata["settings"])
    method = METHODS[SPECS["method"].read("method", stored["method"])]
    # A file may be older than some other method, and so lack the settings that it declares.
    optional = Settings().of_methods.keys() - method.settings.keys()
    names = [name for name in SPECS if name in stored or name not in optional]
    values = {name: SPECS[name].read(name, stored[name]) for name in names}
    of_methods = {**Settings().of_methods, **_read_settings_of_code(metadata)}
    return Settings(of_methods=of_methods, code=read_code(metadata)).changed(values)


def read_changes(metadata: dict[str, str]) -> tuple[Change, ...]:
    changes = []
    for stored in json.loads(metadata["changes"]):
        name = stored["name"]
        spec = SPECS[name]
        if spec.fixed:
            raise ValueError(f"{name} cannot have changed")
        before = spec.format(spec.read(name, stored["before"]))
        after = spec.format(spec.read(name, stored["after"]))
        changes.append(Change(_number(stored["updates"], int), name, before, after))
    return tuple(changes)


def read_run_id(metadata: dict[str, str]) -> str:
    if not re.fullmatch(r"[0-9a-f]{1,32}", metadata["run"]):
        raise ValueError("the id of its run is not hexadecimal")
    return metadata["run"]
