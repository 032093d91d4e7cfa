"""The profile file: a whole run as safetensors, checked before anything in it is believed."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.learning.checkpoint import LARGEST_WEIGHT, Checkpoint, Counters, network_of
from tttac.learning.defaults import checked
from tttac.learning.history import COLUMNS, MOST_ROWS, History, Milestone
from tttac.learning.settings import GOALS, SPECS, Settings
from tttac.profiles.files import explained

VERSION = 2
_ADDED_IN = {2: {"rounds": "0", "contempt": "0", "abandon": "0"}}
"""The settings that each version added, with the values that earlier ones behaved by."""
LARGEST_FILE = 200 * 2**20
LONGEST_METADATA = 2**20


class Summary(NamedTuple):
    """What a list shows; read from the header alone."""

    path: Path
    board: str
    method: str
    games: int
    latest: dict[str, float]  # the last measurement before saving

    @property
    def name(self) -> str:
        return self.path.stem


def encode(checkpoint: Checkpoint) -> bytes:
    history = checkpoint.history
    parts = {
        "settings": checkpoint.settings.spelled(),
        "counters": checkpoint.counters._asdict(),
        "latest": history.latest,
        "milestones": {name: when._asdict() for name, when in history.milestones.items()},
        "history": {name: [row.get(name) for row in history.rows] for name in history.columns()},
    }
    metadata = {name: json.dumps(part, separators=(",", ":")) for name, part in parts.items()}
    tensors = {f"weights/{name}": weight for name, weight in checkpoint.weights.items()}
    tensors |= {f"state/{name}": np.ascontiguousarray(x) for name, x in checkpoint.state.items()}
    return save(tensors, metadata | {"format": "tttac", "version": str(VERSION)})


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, str]]]:
    """The file and its metadata. Whatever goes wrong while it is open is blamed on the file."""
    with explained("read", path):
        size = path.stat().st_size
    try:
        if not path.is_file():
            raise UserError("it is not a file")
        if size > LARGEST_FILE:
            raise UserError(f"it is larger than {LARGEST_FILE >> 20} MB")
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != "tttac":
                raise UserError("it is a safetensors file, but not a tttac profile")
            if sum(map(len, metadata.values())) > LONGEST_METADATA:
                raise UserError("its metadata is too large")
            if not 1 <= (version := int(metadata["version"])) <= VERSION:
                advice = "a newer format: upgrade tttac" if version > VERSION else "unknown"
                raise UserError(f"its format version, {quoted(version)}, is {advice}")
            yield file, metadata
    except (UserError, OSError) as error:
        raise UserError(f"cannot load {quoted(path)}: {error}") from None
    except SafetensorError as error:
        why = f"it is damaged, truncated or not a profile ({quoted(error)})"
        raise UserError(f"cannot load {quoted(path)}: {why}") from None
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise UserError(
            f"cannot load {quoted(path)}: its metadata is damaged ({quoted(e)})"
        ) from None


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


def _row(stored: dict[str, object]) -> dict[str, float]:
    return {name: _number(x) for name, x in stored.items() if name in COLUMNS and x is not None}


def _history(metadata: dict[str, str]) -> History:
    columns = json.loads(metadata["history"])
    rows = [
        _row(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
    if len(rows) > MOST_ROWS or not all({"updates", "games", "seconds"} <= set(r) for r in rows):
        raise ValueError("bad history")
    stored = json.loads(metadata["milestones"])
    goals = [goal for goal in GOALS if goal in stored]
    return History(tuple(rows), {goal: _counts(Milestone, stored[goal]) for goal in goals})


def _tensors(file: Any, settings: Settings) -> dict[str, Host]:
    shapes = network_of(settings).shapes()
    required = {f"weights/{name}": shape for name, shape in shapes.items()}
    allowed: dict[str, tuple[int, ...]] = {
        **required,
        **{f"state/whitener_{name}": (shape[1],) * 2 for name, shape in shapes.items()},
        "state/games": (settings.board.cells, settings.batch),
        "state/moments": (2, sum(map(math.prod, shapes.values()))),
        "state/steps": (2,),
    }
    names = set(file.keys())
    if names & {"state/moments", "state/steps"}:
        required |= dict.fromkeys(["state/moments", "state/steps"], (0, 0))
    if missing := required.keys() - names:
        raise UserError(f"tensor {quoted(min(missing))} is missing")
    tensors = {}
    for name in sorted(names):
        stored, kind = file.get_slice(name), "I8" if name == "state/games" else "F32"
        if (tuple(stored.get_shape()), stored.get_dtype()) != (allowed.get(name), kind):
            raise UserError(f"tensor {quoted(name)} does not fit its network")
        tensors[name] = tensor = file.get_tensor(name)
        if not np.isfinite(tensor).all():
            raise UserError(f"tensor {quoted(name)} holds NaN or infinity")
        limit = LARGEST_WEIGHT if name.startswith("weights/") else 1 if kind == "I8" else math.inf
        if tensor.min() < -limit or tensor.max() > limit:
            raise UserError(f"tensor {quoted(name)} holds values out of range")
    return tensors


def read_summary(path: Path) -> Summary:
    with _opened(path) as (_, metadata):
        settings = json.loads(metadata["settings"])
        board, method = (
            str(SPECS[name].read(name, settings[name])) for name in ("board", "method")
        )
        games = _number(json.loads(metadata["counters"])["games"], int)
        return Summary(path, board, method, games, _row(json.loads(metadata["latest"])))


def read(path: Path) -> Checkpoint:
    with _opened(path) as (file, metadata):
        stored = json.loads(metadata["settings"])
        for version in range(int(metadata["version"]), VERSION):
            stored |= _ADDED_IN[version + 1]
        settings = checked(Settings(**{n: spec.read(n, stored[n]) for n, spec in SPECS.items()}))
        counters, history = _counts(Counters, json.loads(metadata["counters"])), _history(metadata)
        tensors = _tensors(file, settings)
    weights, state = (
        {name.removeprefix(part): x for name, x in tensors.items() if name.startswith(part)}
        for part in ("weights/", "state/")
    )
    return Checkpoint(settings, weights, counters, state, history)
