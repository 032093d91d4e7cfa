"""The profile file: a run or a table as safetensors. Everything in it is checked on reading."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tttac.agent.player import Prediction
from tttac.agent.table import TablePlayer, positions_in_table
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.settings import SPECS, Settings
from tttac.storage import metadata as text
from tttac.storage.checkpoint import LARGEST_WEIGHT, Checkpoint, Counters
from tttac.storage.files import explained
from tttac.storage.migration import migrated_metadata, migrated_tensors, old_layout
from tttac.support.errors import UserError, quoted

VERSION = 4
LARGEST_FILE = 200 * 2**20
LONGEST_METADATA = 2**20
TABLE = "table"
"""What a list shows as the method of a profile that is only a table."""

Stored = Checkpoint | TablePlayer

# What Python raises when JSON does not have the expected structure.
_METADATA_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class Summary(NamedTuple):
    """What a list of profiles shows. It is read from the file's header alone."""

    path: Path
    board: str
    method: str
    counters: Counters
    latest: dict[str, float]  # the last measurement before saving
    code: str | None = None  # the name of the user's code that it learned with

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def games(self) -> int:
        return self.counters.games


def encode(agent: Stored, figures: Mapping[str, float] | None = None) -> bytes:
    """A table has no history, so `figures` gives the strength that a list shows for it."""
    metadata, tensors = _serialise(agent)
    if isinstance(agent, TablePlayer):
        metadata["latest"] = text.as_json(text.read_row(dict(figures or {})))
    metadata["layout"] = text.as_json({name: x.shape for name, x in tensors.items()})
    contiguous = {name: np.asarray(x, order="C") for name, x in tensors.items()}
    data = save(contiguous, metadata | {"format": "tttac", "version": str(VERSION)})
    if len(data) > LARGEST_FILE:  # Such a file would be refused on loading.
        raise UserError(f"cannot save: a profile holds at most {LARGEST_FILE >> 20} MB")
    return data


def _serialise(agent: Stored) -> tuple[dict[str, str], dict[str, NDArray]]:
    if isinstance(agent, TablePlayer):
        about = {"board": str(agent.board), "gamma": agent.gamma}
        about |= {"samples": agent.samples, "critic": agent.critic}
        return {"table": text.as_json(about)}, _add_prefix("table/", agent.table._asdict())
    agent = agent.complete()
    metadata = text.metadata_of(agent)
    tensors = _add_prefix("weights/", agent.weights) | _add_prefix("state/", agent.state)
    if agent.table:
        tensors |= _add_prefix("table/", agent.table.table._asdict())
    if agent.opponent:
        opponent_metadata, opponent_tensors = _serialise(agent.opponent)
        metadata["opponent"] = text.as_json(opponent_metadata)
        tensors |= _add_prefix("opponent/", opponent_tensors)
    return metadata, tensors


def _add_prefix(prefix: str, tensors: Mapping[str, NDArray]) -> dict[str, NDArray]:
    return {prefix + name: x for name, x in tensors.items()}


def _select_prefix(prefix: str, tensors: Mapping[str, NDArray]) -> dict[str, NDArray]:
    return {name.removeprefix(prefix): x for name, x in tensors.items() if name.startswith(prefix)}


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, str]]]:
    """The file and its metadata. Any error while it is open is reported as a damaged file."""
    with explained("read", path):
        size = path.stat().st_size
    try:
        if not path.is_file():
            raise UserError("it is not a file")
        path.open(
            "rb"
        ).close()  # Without this, safetensors says that an unreadable file is missing.
        if size > LARGEST_FILE:
            raise UserError(f"it is larger than {LARGEST_FILE >> 20} MB")
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != "tttac":
                raise UserError("it is a safetensors file, but not a tttac profile")
            if sum(map(len, metadata.values())) > LONGEST_METADATA:
                raise UserError("its metadata is too large")
            version = int(metadata["version"])
            if not 1 <= version <= VERSION:
                advice = "a newer format: upgrade tttac" if version > VERSION else "unknown"
                raise UserError(f"its format version, {quoted(version)}, is {advice}")
            if version < VERSION:
                metadata = migrated_metadata(metadata)
            yield file, metadata
    except (UserError, OSError) as error:
        why = getattr(error, "strerror", None) or error
        raise UserError(f"cannot load {quoted(path)}: {why}") from None
    except SafetensorError as error:
        why = f"it is damaged, truncated or not a profile ({quoted(error)})"
        raise UserError(f"cannot load {quoted(path)}: {why}") from None
    except _METADATA_ERRORS as error:
        why = f"its metadata is damaged ({quoted(error)})"
        raise UserError(f"cannot load {quoted(path)}: {why}") from None


def _read_tensors(file: Any, layout: Mapping[str, Any]) -> dict[str, NDArray]:
    names = set(file.keys())
    if missing := layout.keys() - names:
        raise UserError(f"tensor {quoted(min(missing))} is missing")
    for name in sorted(names):
        # No slice is kept in a variable. An error's traceback would keep the file mapped with it,
        # and Windows cannot replace or delete a mapped file.
        shape = file.get_slice(name).get_shape()
        dtype = "I8" if name == "state/games" else "F32"
        has_its_shape = name in layout and shape == list(layout[name])
        if not has_its_shape or file.get_slice(name).get_dtype() != dtype:
            raise UserError(f"tensor {quoted(name)} does not fit its network")
    return {name: file.get_tensor(name) for name in sorted(names)}


def _check_range(name: str, tensor: NDArray, limit: float) -> None:
    if not np.isfinite(tensor).all():
        raise UserError(f"tensor {quoted(name)} holds NaN or infinity")
    if tensor.size and (tensor.min() < -limit or tensor.max() > limit):
        raise UserError(f"tensor {quoted(name)} holds values out of range")


def _read_table(board: Board, tensors: Mapping[str, NDArray]) -> TablePlayer:
    policy = tensors["table/policy"]
    value = tensors["table/value"]
    free = positions_in_table(board).played
    if policy.shape != free.shape or value.shape != free.shape[1:]:
        raise UserError(f"its table does not fit board {board}")
    _check_range("table/policy", policy, 1.001)
    _check_range("table/value", value, 1)
    if (policy < 0).any() or policy[~free].any() or np.abs(policy.sum(0) - 1).max() > 1e-3:
        raise UserError("its table does not hold probabilities of the free cells")
    return TablePlayer(board, Prediction(policy, value))


def _check_run(settings: Settings, tensors: Mapping[str, NDArray]) -> None:
    if not _select_prefix("weights/", tensors):
        raise UserError("its weights are missing")
    games = tensors.get("state/games")
    if games is not None and games.shape != (settings.board.cells, settings.batch):
        raise UserError("tensor 'state/games' does not fit its settings")
    for name, tensor in tensors.items():
        if name.startswith("state/"):
            _check_range(name, tensor, 1 if tensor is games else math.inf)
        elif name.startswith("weights/") and not settings.own_model:
            _check_range(name, tensor, LARGEST_WEIGHT)
        elif np.isnan(tensor).any():  # A user's model may keep large counts, or a mask of −∞.
            raise UserError(f"tensor {quoted(name)} holds NaN")


def _deserialise(metadata: dict[str, str], tensors: dict[str, NDArray]) -> Stored:
    if "table" in metadata:
        about = json.loads(metadata["table"])
        return replace(
            _read_table(Board.parse(about["board"]), tensors),
            critic=bool(about["critic"]),
            samples=bool(about["samples"]),
            gamma=SPECS["gamma"].read("gamma", about["gamma"]),
        )
    settings = text.read_settings(metadata)
    _check_run(settings, tensors)
    opponent = None
    if "opponent" in metadata:
        opponent = _deserialise(
            json.loads(metadata["opponent"]), _select_prefix("opponent/", tensors)
        )
    return Checkpoint(
        settings,
        _select_prefix("weights/", tensors),
        text.read_counters(metadata),
        _select_prefix("state/", tensors),
        text.read_history(metadata),
        text.read_changes(metadata),
        _read_table(settings.board, tensors) if _select_prefix("table/", tensors) else None,
        opponent,
        text.read_run_id(metadata),
    )


def read_summary(path: Path) -> Summary:
    with _opened(path) as (_, metadata):
        latest = text.read_row(json.loads(metadata["latest"]))
        if "table" in metadata:
            board = Board.parse(json.loads(metadata["table"])["board"])
            return Summary(path, str(board), TABLE, Counters(), latest)
        settings = json.loads(metadata["settings"])
        board = SPECS["board"].read("board", settings["board"])
        method = SPECS["method"].read("method", settings["method"])
        code = text.read_code(metadata)
        counters = text.read_counters(metadata)
        return Summary(path, str(board), method, counters, latest, code.name if code else None)


def read_agent(path: Path) -> Stored:
    """A run, or a table."""
    with _opened(path) as (file, metadata):
        if int(metadata["version"]) >= 3:
            return _deserialise(metadata, _read_tensors(file, json.loads(metadata["layout"])))
        settings = text.read_settings(metadata)
        old = _read_tensors(file, old_layout(settings, set(file.keys())))
        return _deserialise(metadata, migrated_tensors(settings, old))


def read(path: Path) -> Checkpoint:
    stored = read_agent(path)
    if isinstance(stored, TablePlayer):
        raise UserError(f"{quoted(path.stem)} is a table of moves, and has no network or run")
    return stored
