"""Agents by name, and the questions that can be put to them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np

from tttac.agent.player import Player
from tttac.analysis import exact
from tttac.analysis.estimators import Estimators
from tttac.analysis.match import Match, play_match
from tttac.analysis.measure import OPENING
from tttac.analysis.reference import FunctionPlayer, LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.api.levels import as_level, level_file
from tttac.errors import UserError, quoted
from tttac.game.board import CLASSIC, Board
from tttac.game.notation import parse_position, read_positions, shape_of, spell_positions
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.settings import SPECS, Settings, Spec
from tttac.profiles import store
from tttac.profiles.files import SUFFIX
from tttac.profiles.format import read
from tttac.profiles.names import BUILT_IN, LEVELS, name_key

_REFERENCES: dict[str, Callable[[Board], Player]] = {
    "random": RandomPlayer,
    "lines": LinePlayer,
    "minimax": MinimaxPlayer,
}
LAMBDAS = tuple(tenths / 10 for tenths in range(11))
MATCH_GAMES = Spec(int, "Games in a match", span=(1, 100_000))


class Analysis(NamedTuple):
    """An agent's view of one position."""

    position: str
    policy: list[float]
    """A probability for every cell, in reading order."""
    move: int
    """The likeliest cell; the first on a tie."""
    value: float
    """The critic's expected return for the side to move; 0 from an agent without a critic."""


@dataclass(frozen=True)
class Agent:
    """A player with a name. Get one from `tttac.load` or `tttac.train`."""

    name: str
    player: Player
    checkpoint: Checkpoint | None = None
    board_was_chosen: bool = False

    def __repr__(self) -> str:
        return f"<Agent {self.name!r} on {self.board}>"

    @classmethod
    def of(cls, name: str, checkpoint: Checkpoint) -> "Agent":
        return cls(name, checkpoint.player(), checkpoint)

    @property
    def board(self) -> Board:
        return self.player.board

    @cached_property
    def training_opponent(self) -> Player | None:
        """Who it learned against; None for self-play."""
        return opponent_of(self.checkpoint.settings, self.board) if self.checkpoint else None

    def on(self, board: Board) -> "Agent":
        """The same agent on another board, if it can play there."""
        if board == self.board:
            return self
        if self.name in BUILT_IN:
            return _built_in(self.name, board)
        assert self.checkpoint is not None
        player = self.checkpoint.player()
        if not player.travels or board.k != self.board.k:
            fits = f"boards with k = {self.board.k}" if player.travels else self.board
            raise UserError(f"agent {quoted(self.name)} plays {fits}, not {board}")
        return replace(self, player=replace(player, board=board))

    def for_shape(self, shape: tuple[int, int] | None) -> "Agent":
        """The agent for a position whose slashes show this many rows and columns."""
        if self.board_was_chosen or shape in (None, (self.board.rows, self.board.columns)):
            return self
        assert shape is not None
        board = Board.parse(f"{shape[0]}x{shape[1]}")
        keeps_k = self.name not in BUILT_IN and self.board.k <= max(shape)
        return self.on(replace(board, k=self.board.k) if keeps_k else board)

    def try_analyze(self, texts: Sequence[str]) -> list[Analysis | UserError]:
        """An answer or an error for each position; good ones are computed in one batch."""
        by_shape: dict[tuple[int, int] | None, list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            by_shape[shape_of(text)].append(index)
        answers: dict[int, Analysis | UserError] = {}
        for shape, indexes in by_shape.items():
            try:
                player = self.for_shape(shape).player
            except UserError as error:
                answers |= {i: UserError(f"position {quoted(texts[i])}: {error}") for i in indexes}
                continue
            positions, errors = read_positions([texts[i] for i in indexes], player.board)
            answers |= {indexes[i]: error for i, error in errors.items()}
            if good := [index for index in indexes if index not in answers]:
                policy, value = player.think(positions)
                columns = policy.T.tolist(), policy.argmax(0).tolist(), value.tolist()
                views = map(Analysis, spell_positions(positions, player.board), *columns)
                answers |= zip(good, views, strict=True)
        return [answers[index] for index in range(len(texts))]

    @overload
    def analyze(self, position: str) -> Analysis: ...  # type: ignore[overload-overlap]
    @overload
    def analyze(self, position: Iterable[str]) -> list[Analysis]: ...
    def analyze(self, position: str | Iterable[str]) -> Analysis | list[Analysis]:
        """The actor's and the critic's view of a position such as `XO./.X./...`, or of many."""
        if isinstance(position, str):
            return self.analyze([position])[0]
        analyses = []
        for answer in self.try_analyze(list(position)):
            if isinstance(answer, UserError):
                raise answer
            analyses.append(answer)
        return analyses

    def evaluate(self) -> dict[str, float]:
        """Exact strength, on a board of up to 16 cells."""
        if not self.board.solvable:
            raise UserError(f"{self.board} is too large to judge exactly: play a match instead")
        judged = exact.judge(self.player)
        figures = judged.figures()
        if isinstance(judged, exact.Complete):
            figures |= {f"sampled_return_vs_random_as_{s}": judged.sampled_return(s) for s in "xo"}
        return figures

    def match(
        self, against: "str | Agent", games: int = 200, opening: int | None = None, seed: int = 0
    ) -> Match:
        """Play half the games in each seat. Beyond 3×3, two random moves open each by default."""
        rival = load(against, self.board) if isinstance(against, str) else against.on(self.board)
        if opening is None:
            opening = 0 if self.board.classic else OPENING
        opening = Spec(int, "", span=(0, self.board.cells)).read("opening", opening)
        games, seed = MATCH_GAMES.read("games", games), SPECS["seed"].read("seed", seed)
        return play_match(self.player, rival.player, games, opening, seed)

    def estimators(self, position: str, gamma: float | None = None) -> dict[str, Any]:
        """The exact bias and variance of each estimator of the return, and of the gradient."""
        agent = self.for_shape(shape_of(position))
        root = parse_position(position, agent.board)
        gamma = SPECS["gamma"].read("gamma", agent.player.gamma if gamma is None else gamma)
        assert gamma is not None
        found = Estimators(agent.player, root, agent.training_opponent)

        def rows(label: dict[str, float], **estimator: Any) -> list[dict[str, float]]:
            moments = found.moments(gamma, **estimator)._asdict()
            return [
                label | {"cell": cell} | {name: float(x[cell]) for name, x in moments.items()}
                for cell in found.cells
            ]

        steps = range(1, len(found.cells) + 1)
        return {
            "gamma": gamma,
            "policy": found.policy.tolist(),
            "returns": [row for n in steps for row in rows({"steps": n}, steps=n)],
            "lambda_returns": [row for x in LAMBDAS for row in rows({"lambda": x}, lam=x)],
            "gradients": [{"weight": w} | x._asdict() for w, x in found.gradients(gamma).items()],
        }

    def save(self, name: str, overwrite: bool = False) -> Path:
        """Keep it as a named profile."""
        if self.checkpoint is None:
            raise UserError(f"{self.name} has no network to save")
        return store.save(name, self.checkpoint, overwrite)


def _built_in(name: str, board: Board) -> Agent:
    if name not in LEVELS:
        return Agent(name, _REFERENCES[name](board))
    checkpoint = read(level_file(name, board))
    return Agent(name, as_level(name, replace(checkpoint.player(), board=board)), checkpoint)


def load(agent: str | os.PathLike[str], board: str | Board | None = None) -> Agent:
    """An agent by profile name or file path, or easy, medium, hard, random, lines or minimax.

    `board` is one such as "6x7:4"; by default the agent's own, and 3x3 for a built-in one.
    """
    text, chosen = os.fspath(agent), None if board is None else Board.parse(board)
    named = isinstance(agent, str)
    if named and name_key(text) in BUILT_IN:
        found = _built_in(name_key(text), chosen or CLASSIC)
    elif named and (path := store.find(text)):
        found = Agent.of(path.stem, read(path))
    elif not named or text.endswith(SUFFIX) or os.path.isfile(text):  # noqa: PTH113 (never raises)
        found = Agent.of(os.path.abspath(os.path.expanduser(text)), read(Path(text).expanduser()))  # noqa: PTH100, PTH111
    else:
        known = ", ".join(BUILT_IN)
        raise UserError(f"unknown agent {quoted(text)}: not a profile, a file, or one of {known}")
    return replace(found.on(chosen), board_was_chosen=True) if chosen else found


def load_stored(agent: str | os.PathLike[str], board: str | Board | None = None) -> Agent:
    """`load` for a name that was read from a file or found in a folder. It never runs code."""
    return load(agent, board)


def opponent_of(
    settings: Settings, board: Board | None = None, *, just_named: bool = False
) -> Player | None:
    """None for self-play. A .py opponent runs only if the user has `just_named` it."""
    if settings.self_play:
        return None
    try:
        return (load if just_named else load_stored)(
            settings.opponent, board or settings.board
        ).player
    except UserError as error:
        raise UserError(f"training opponent: {error}") from None


def judge(
    policy: Callable[[str], Sequence[float] | np.ndarray], board: str | Board = CLASSIC
) -> dict[str, float]:
    """The exact strength of an agent of your own.

    `policy` takes a position such as `XO./.X./...` and returns a probability for every cell.
    """
    return Agent("your policy", FunctionPlayer(Board.parse(board), policy)).evaluate()
