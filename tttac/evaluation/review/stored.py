"""A finished review as plain data, so that a kept game need not be searched twice.

The data holds a checksum of itself, the game and the reviewing agent. So one comparison rejects
damaged data, a game that has been played on, and an agent that has been trained again.
"""

import hashlib
import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from tttac.evaluation.agents import Agent
from tttac.evaluation.review.verdicts import MoveJudgement, Review
from tttac.game.arrays import NDArray
from tttac.game.record import Record, mover
from tttac.storage.files import explained, write_atomically

_FOLDER = "reviews"
_VERSION = 1  # Raise this when the fields change, or the way in which moves are judged.


def review_to_data(review: Review, record: Record, agent: Agent) -> dict[str, Any]:
    """Return a review as data that JSON can hold."""
    body = {
        "moves": [verdict._asdict() for verdict in review.verdicts],
        "turning_point": review.turning_point,
        "values": _to_list(review.values),
        "exact": _to_list(review.exact),
        "critic": _to_list(review.critic),
        "progress": review.progress,
    }
    return {"checksum": _checksum(body, record, agent), "review": body}


def review_from_data(data: Any, record: Record, agent: Agent) -> Review | None:
    """Return the review in the data, if it is this agent's finished review of this game."""
    if agent.checkpoint is None or agent.from_code:  # Nothing shows whether it has changed.
        return None
    with suppress(KeyError, TypeError, ValueError):
        body = data["review"]
        if data["checksum"] == _checksum(body, record, agent) and body["progress"] == 1:
            return Review(
                verdicts=[MoveJudgement(**fields) for fields in body["moves"]],
                turning_point=body["turning_point"],
                values=np.array(body["values"], float),
                exact=np.array(body["exact"], float),
                critic=np.array(body["critic"], float),
                progress=1.0,
                board=record.board,
                first_mover=mover(record.positions[0]),
            )
    return None


def save_review(game_file: Path, review: Review, record: Record, agent: Agent) -> None:
    """Write a review to the folder `reviews`, beside a kept game's file."""
    delete_orphaned_reviews(game_file.parent)
    path = _review_file(game_file)
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(review_to_data(review, record, agent)).encode())


def load_review(game_file: Path, record: Record, agent: Agent) -> Review | None:
    """Return the review that `save_review` wrote, or None if the game must be searched."""
    with suppress(OSError, ValueError, RecursionError):
        return review_from_data(json.loads(_review_file(game_file).read_bytes()), record, agent)
    return None


def delete_orphaned_reviews(games_folder: Path) -> None:
    """Delete the reviews of games whose files have been deleted."""
    with suppress(OSError):  # Another copy of the app may be deleting them too.
        for path in (games_folder / _FOLDER).glob("*.json"):
            if not (games_folder / f"{path.stem}.sgf").exists():
                path.unlink()


def _review_file(game_file: Path) -> Path:
    return game_file.parent / _FOLDER / f"{game_file.stem}.json"


def _to_list(values: NDArray) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]  # JSON has no NaN.


def _checksum(body: object, record: Record, agent: Agent) -> str:
    game = [str(record.board), record.positions[0].tolist(), [int(cell) for cell in record.moves]]
    text = json.dumps([_VERSION, game, agent.name, body], sort_keys=True)
    digest = hashlib.sha256(text.encode())
    if agent.checkpoint:
        for name in sorted(agent.checkpoint.weights):
            digest.update(agent.checkpoint.weights[name].tobytes())
    return digest.hexdigest()
