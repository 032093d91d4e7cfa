"""The text part of a profile: writing it, and reading it without believing it."""

import json
import math
import re
from typing import Any

from tttac.learning.code import PARTS, Code
from tttac.learning.settings import GOALS, METHODS, SPECS, Settings
from tttac.storage.checkpoint import Change, Checkpoint, Counters
from tttac.storage.history import COLUMNS, MOST_ROWS, History, Milestone


def as_json(part: object) -> str:
    return json.dumps(part, separators=(",", ":"))


def described(checkpoint: Checkpoint) -> dict[str, str]:
    history, code = checkpoint.history, checkpoint.settings.code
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
    if not isinstance(value, int | kind) or not math.isfinite(number := kind(value)):
        raise ValueError(f"{value} is not a number")
    return number


def _counts(kind: Any, stored: dict[str, object]) -> Any:
    counts = kind._make(
        _number(stored[name], type_) for name, type_ in kind.__annotations__.items()
    )
    if not 0 <= min(counts) <= max(counts) < 2**63:
        raise ValueError("a count is out of range")
    return counts


def read_row(stored: dict[str, object]) -> dict[str, float]:
    return {name: _number(x) for name, x in stored.items() if name in COLUMNS and x is not None}


def read_history(metadata: dict[str, str]) -> History:
    columns = json.loads(metadata["history"])
    rows = [
        read_row(dict(zip(columns, row, strict=True)))
        for row in zip(*columns.values(), strict=True)
    ]
    if len(rows) > MOST_ROWS or not all({"updates", "games", "seconds"} <= set(r) for r in rows):
        raise ValueError("bad history")
    stored = json.loads(metadata["milestones"])
    goals = [goal for goal in GOALS if goal in stored]
    return History(tuple(rows), {goal: _counts(Milestone, stored[goal]) for goal in goals})


def read_counters(metadata: dict[str, str]) -> Counters:
    counters: Counters = _counts(Counters, json.loads(metadata["counters"]))
    return counters


def read_code(metadata: dict[str, str]) -> Code | None:
    """Its name alone. Nothing is looked for, and nothing is run."""
    if "code" not in metadata:
        return None
    stored = json.loads(metadata["code"])
    parts = tuple(part for part in PARTS if part in stored["parts"])
    if not (stored["name"].isprintable() and parts):
        raise ValueError("bad code")
    return Code(stored["name"][:100], parts)


def read_settings(metadata: dict[str, str]) -> Settings:
    stored = json.loads(metadata["settings"])
    method = METHODS[SPECS["method"].read("method", stored["method"])]
    # A file may be older than some other method, and so lack the settings that it declares.
    optional = Settings().of_methods.keys() - method.settings.keys()
    names = [name for name in SPECS if name in stored or name not in optional]
    values = {name: SPECS[name].read(name, stored[name]) for name in names}
    # A user's method may declare settings of its own.
    declared = json.loads(metadata["code"])["settings"] if "code" in metadata else {}
    of_methods = {**Settings().of_methods, **declared}
    return Settings(of_methods=of_methods, code=read_code(metadata)).changed(values)


def read_changes(metadata: dict[str, str]) -> tuple[Change, ...]:
    changes = []
    for stored in json.loads(metadata["changes"]):
        name, spec = stored["name"], SPECS[stored["name"]]
        if spec.fixed:
            raise ValueError(f"{name} cannot have changed")
        before, after = (spec.format(spec.read(name, stored[x])) for x in ("before", "after"))
        changes.append(Change(_number(stored["updates"], int), name, before, after))
    return tuple(changes)


def read_run_id(metadata: dict[str, str]) -> str:
    if not re.fullmatch(r"[0-9a-f]{1,32}", metadata["run"]):
        raise ValueError("bad run")
    return metadata["run"]
