"""Agents by name, and the questions that can be put to them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, overload

from tttac.agent.function import Function, FunctionPlayer
from tttac.agent.player import Player
from tttac.analysis import exact
from tttac.analysis.estimators import Estimators
from tttac.analysis.match import Match, match_between, usual_opening
from tttac.analysis.measure import critic_error
from tttac.analysis.reference import LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.api.levels import as_level, level_file
from tttac.api.own import Source, is_own_agent, own_player
from tttac.errors import CodeNotNamedError, UserError, check_type, quoted
from tttac.game.board import CLASSIC, Board
from tttac.game.notation import parse_position, read_positions, shape_of, spell_positions
from tttac.game.rules import rules_of
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.settings import SPECS, Settings, Spec
from tttac.paths import typed_path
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

    @property
    def has_own_board(self) -> bool:
        """False for the built-in agents and for functions, which go wherever they are asked."""
        return self.name not in BUILT_IN and not isinstance(self.player, FunctionPlayer)

    def on(self, board: str | Board) -> "Agent":
        """The same agent on another board, if it can play there."""
        board = Board.parse(board)
        if board == self.board:
            return self
        if isinstance(self.player, FunctionPlayer):
            return replace(self, player=replace(self.player, board=board))._tried()
        if self.name in BUILT_IN:
            return _built_in(self.name, board)
        player = self.checkpoint.player() if self.checkpoint else self.player
        if not player.travels or board.k != self.board.k:
            fits = f"boards with k = {self.board.k}" if player.travels else self.board
            raise UserError(f"agent {quoted(self.name)} plays {fits}, not {board}")
        return replace(self, player=replace(player, board=board))

    def _tried(self) -> "Agent":
        """A function that cannot even open a game is refused before anything is spent on it."""
        if isinstance(self.player, FunctionPlayer):
            self.player.think(rules_of(self.board).empty)
        return self

    def for_shape(self, shape: tuple[int, int] | None) -> "Agent":
        """The agent for a position whose slashes show this many rows and columns."""
        if self.board_was_chosen or shape in (None, (self.board.rows, self.board.columns)):
            return self
        assert shape is not None
        board = Board.parse(f"{shape[0]}x{shape[1]}")
        keeps_k = self.has_own_board and self.board.k <= max(shape)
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
        judged = exact.judge(self.player)
        figures = judged.figures()
        if isinstance(judged, exact.Complete):
            figures |= {f"sampled_return_vs_random_as_{s}": judged.sampled_return(s) for s in "xo"}
            if (error := self.critic_error(judged)) is not None:
                figures["critic_error"] = error
        return figures

    def critic_error(self, judged: exact.Complete) -> float | None:
        """None without a critic, or without the opponent whose games it values."""
        if not self.player.has_critic:
            return None
        try:
            opponent = self.training_opponent
        except UserError:
            return None
        return critic_error(
            judged, opponent, self.checkpoint.settings.seat if self.checkpoint else "both"
        )

    def match(
        self, against: "AgentLike", games: int = 200, opening: int | None = None, seed: int = 0
    ) -> Match:
        """Half the games in each seat. Beyond 3×3, two random moves open each by default."""
        rival = against.on(self.board) if isinstance(against, Agent) else load(against, self.board)
        return match_between(
            self.player, rival.player, *match_terms(self.board, games, opening, seed)
        )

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


AgentLike: TypeAlias = str | os.PathLike[str] | Function | Agent
"""Whatever `load` takes."""


def match_terms(board: Board, games: object, opening: object, seed: object) -> tuple[int, int, int]:
    opening = usual_opening(board) if opening is None else opening
    return (
        MATCH_GAMES.read("games", games),
        Spec(int, "", span=(0, board.cells)).read("opening", opening),
        SPECS["seed"].read("seed", seed),
    )


def load(
    agent: AgentLike, board: str | Board | None = None, value: Function | None = None
) -> Agent:
    """An agent from a name, a file or a function.

    A name is a profile's, or easy, medium, hard, random, lines or minimax. `FILE.py` and
    `FILE.py:NAME` are run, with your rights. A function takes a position such as `XO./.X./...` and
    returns a probability for every cell; `value` is its critic, if it has one.

    `board` is one such as "6x7:4"; by default the agent's own, or else 3x3.
    """
    chosen = None if board is None else Board.parse(board)
    if is_own_agent(agent):
        name = getattr(agent, "__name__", type(agent).__name__)
        return _placed(Agent(f"{name}()", own_player(agent, value)), chosen)
    if value is not None:
        raise UserError("value goes with a policy that is a function")
    if isinstance(agent, Agent):
        return _placed(agent, chosen)
    return _placed(_find(agent, chosen, may_run=True), chosen)


def load_stored(agent: str | os.PathLike[str], board: str | Board | None = None) -> Agent:
    """`load` for a name that was read from a file or found in a folder. It never runs code."""
    chosen = None if board is None else Board.parse(board)
    return _placed(_find(agent, chosen, may_run=False), chosen)


def _placed(agent: Agent, board: Board | None) -> Agent:
    return (
        replace(agent._tried() if board == agent.board else agent.on(board), board_was_chosen=True)
        if board
        else agent
    )


def _find(agent: object, board: Board | None, may_run: bool) -> Agent:
    check_type("an agent", agent, str | os.PathLike, "a name, a path or a function")
    if isinstance(agent, str):
        if name_key(agent) in BUILT_IN:
            return _built_in(name_key(agent), board or CLASSIC)
        if path := store.find(agent):
            return _from_file(path.stem, path)
    text = agent if isinstance(agent, str) else str(typed_path(agent))
    if source := Source.parse(text):
        if not may_run:
            raise CodeNotNamedError(f"{quoted(source)} is code, which runs only when you name it")
        return Agent(str(source), source.run())
    if text.strip():
        path = typed_path(text)
        is_a_path = not isinstance(agent, str) or Path(text).name != text or path.suffix == SUFFIX
        if is_a_path or os.path.isfile(path):  # noqa: PTH113 (never raises)
            return _from_file(str(path), path)
    known = ", ".join(BUILT_IN)
    raise UserError(f"unknown agent {quoted(text)}: not a profile, a file, or one of {known}")


def _from_file(name: str, path: Path) -> Agent:
    return Agent.of(name, read(path))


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
    policy: AgentLike, board: str | Board | None = None, value: Function | None = None
) -> dict[str, float]:
    """The exact strength of any agent that `load` takes, such as a function of your own."""
    return load(policy, board, value).evaluate()
