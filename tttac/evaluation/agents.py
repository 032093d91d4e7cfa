"""`Agent`, a player with a name that can be analysed, judged and saved; and loading one."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, overload

from tttac.agent.function import Function, FunctionPlayer
from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer, split_budget
from tttac.agent.search.puct import SearchResult
from tttac.agent.table import TablePlayer, positions_in_table
from tttac.evaluation.estimators import Estimators
from tttac.evaluation.exact import greedy_strength
from tttac.evaluation.match import Match, match_between, usual_opening
from tttac.evaluation.repeatability import is_repeatable_everywhere
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.grids import as_text
from tttac.game.formats.notation import (
    format_positions,
    parse_position,
    read_positions,
    shape_of,
    split_positions,
)
from tttac.game.rules import rules_of
from tttac.learning.settings import SPECS, Settings, Spec
from tttac.storage import store
from tttac.storage.agents_by_name import Found, built_in, find, is_built_in
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.levels import SEARCHING_LEVEL
from tttac.storage.names import checked_name
from tttac.storage.own_agents import Source, is_own_agent, own_player
from tttac.support.errors import UserError, check_type, quoted
from tttac.support.notebook import as_html
from tttac.support.tracebacks import hides_our_frames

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

    def __repr__(self) -> str:
        heading = (
            f"Analysis of {self.position}: {self.mover} to move, "
            f"likeliest move {self.move}, value {self.value:+.2f}"
        )
        return f"{heading}\n{self.policy_grid()}"

    def _repr_html_(self) -> str:
        return as_html(self)

    @property
    def mover(self) -> str:
        return "X" if self.position.count("X") == self.position.count("O") else "O"

    def policy_grid(self) -> str:
        """The board as text, with the probability of each free cell."""
        probabilities = iter(self.policy)
        lines = []
        for row in self.position.split("/"):
            line = ""
            for mark in row:
                probability = next(probabilities)
                line += f"{probability:5.0%}" if mark == "." else f"{mark:>4} "
            lines.append(line)
        return "\n".join(lines)


class Analyses(list[Analysis]):
    """A list that a notebook shows as boards."""

    _repr_html_ = as_html


def _analyses_of(player: Player, positions: NDArray) -> list[Analysis]:
    policy, value = player.predict(positions)
    texts = format_positions(positions, player.board)
    moves = policy.argmax(0).tolist()
    rows = zip(texts, policy.T.tolist(), moves, value.tolist(), strict=True)
    return [Analysis(*row) for row in rows]


@dataclass(frozen=True)
class Agent:
    """A player with a name. Get one from `tttac.load` or `tttac.train`."""

    name: str
    player: Player
    checkpoint: Checkpoint | None = None
    board_was_chosen: bool = False
    base: "Agent | None" = None
    """If it searches, the same agent without the search."""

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
        run = self.checkpoint
        if run is None or run.settings.self_play:
            return None
        # With nothing marked as chosen, an opponent that is a .py file is not run.
        stored = replace(run.settings, chosen=frozenset())
        return run.opponent_player(self.board) or named_opponent(stored, self.board).player

    @property
    def from_code(self) -> bool:
        """Whether it plays by a user's code, so that its name must not be stored to load again."""
        if self.base:
            return self.base.from_code
        return isinstance(self.player, FunctionPlayer) or self._has_named_model

    @property
    def _has_named_model(self) -> bool:
        return "@" in self.name and Source.parse(self.name) is not None

    @property
    def has_own_board(self) -> bool:
        """False for an agent that plays on any board: a built-in one, and most functions."""
        if self.base:
            return self.base.has_own_board
        if isinstance(self.player, FunctionPlayer):
            return self.board != CLASSIC
        return not is_built_in(self.player)

    @property
    def declared_board(self) -> Board | None:
        """The board that it is for, which can be 3×3 too; None if it names none."""
        player = (self.base or self).player
        if self.has_own_board or (isinstance(player, FunctionPlayer) and player.declares_board):
            return self.board
        return None

    def searching(self, budget: Budget) -> "Agent":
        if self.base and self.base.name.endswith(SEARCHING_LEVEL) and is_built_in(self.player):
            return self.base.searching(budget)  # This lets `level10+20` be loaded by its name.
        player = SearchPlayer.over(self.player, budget)
        return replace(self, name=f"{self.name}+{budget}", player=player, base=self)

    @hides_our_frames
    def on(self, board: str | Board) -> "Agent":
        """The same agent on another board, if it can play there."""
        board = Board.parse(board)
        if board == self.board:
            return self
        if self.base and isinstance(self.player, SearchPlayer):
            return self.base.on(board).searching(self.player.budget)
        if isinstance(self.player, FunctionPlayer):
            return replace(self, player=replace(self.player, board=board))._checked()
        if is_built_in(self.player):
            return _as_agent(built_in(self.name, board))
        player = self.checkpoint.player() if self.checkpoint else self.player
        if not player.size_independent or board.k != self.board.k:
            fits = f"boards with k = {self.board.k}" if player.size_independent else self.board
            raise UserError(f"agent {quoted(self.name)} plays {fits}, not {board}")
        return replace(self, player=replace(player, board=board))

    def _checked(self) -> "Agent":
        """Ask a function for a first move, so that a broken one is refused before any work."""
        if isinstance(self.player, FunctionPlayer):
            self.player.predict(rules_of(self.board).empty)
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
                for index in indexes:
                    answers[index] = UserError(f"position {quoted(texts[index])}: {error}")
                continue
            positions, errors = read_positions([texts[index] for index in indexes], player.board)
            for place_in_batch, refusal in errors.items():
                answers[indexes[place_in_batch]] = refusal
            valid = [index for index in indexes if index not in answers]
            if valid:
                answers.update(zip(valid, _analyses_of(player, positions), strict=True))
        return [answers[index] for index in range(len(texts))]

    @overload
    def analyze(self, position: str) -> Analysis: ...
    @overload
    def analyze(self, position: object) -> Any: ...
    @hides_our_frames
    def analyze(self, position: object) -> Analysis | list[Analysis]:
        """The actor's and the critic's view of a position such as `XO./.X./...`, or of many."""
        texts = split_positions(position, self.board)
        analyses = Analyses()
        for answer in self.try_analyze([as_text(position)] if texts is None else texts):
            if isinstance(answer, UserError):
                raise answer
            analyses.append(answer)
        return analyses[0] if texts is None else analyses

    @hides_our_frames
    def search(self, position: object) -> SearchResult:
        """The move shares, value and main line of an agent such as `hard+400`."""
        agent = self.for_shape(shape_of(position))
        if not isinstance(agent.player, SearchPlayer):
            raise UserError(f"{quoted(self.name)} does not search: load it as in hard+400")
        return agent.player.search(parse_position(position, agent.board))

    @hides_our_frames
    def evaluate(self) -> dict[str, float]:
        """Exact strength, on a board of up to 16 cells."""
        judged = greedy_strength.judge(self.player)
        figures = judged.figures()
        if isinstance(judged, greedy_strength.CompleteStrength):
            for seat in ("x", "o"):
                figures[f"sampled_return_vs_random_as_{seat}"] = judged.sampled_return(seat)
            error = self.critic_error(judged)
            if error is not None:
                figures["critic_error"] = error
        return figures

    def critic_error(self, judged: greedy_strength.CompleteStrength) -> float | None:
        """None without a critic, or without the opponent whose games it values."""
        if not self.player.has_critic:
            return None
        try:
            opponent = self.training_opponent
        except UserError:
            return None
        seat = self.checkpoint.settings.seat if self.checkpoint else "both"
        return judged.critic_error(opponent, seat)

    @hides_our_frames
    def match(
        self, against: "AgentLike", games: int = 200, opening: int | None = None, seed: int = 0
    ) -> Match:
        """Half the games in each seat. Beyond 3×3, two random moves open each by default."""
        rival = against.on(self.board) if isinstance(against, Agent) else load(against, self.board)
        games, opening, seed = match_terms(self.board, games, opening, seed)
        return match_between(self.player, rival.player, games, opening, seed)

    @hides_our_frames
    def estimators(self, position: object, gamma: float | None = None) -> dict[str, Any]:
        """The exact bias and variance of each estimator of the return, and of the gradient."""
        agent = self.for_shape(shape_of(position))
        root = parse_position(position, agent.board)
        gamma = SPECS["gamma"].read("gamma", agent.player.gamma if gamma is None else gamma)
        assert gamma is not None
        return Estimators(agent.player, root, agent.training_opponent).report(gamma)

    @hides_our_frames
    def save(self, name: str, overwrite: bool = False) -> Path:
        """Keep it as a named profile. A function is kept as a table of its answers."""
        if self.base:
            raise UserError(
                f"a search is not saved: save {quoted(self.base.name)}, and add + to it"
            )
        if self.checkpoint:
            return store.save(name, self.checkpoint, overwrite)
        if is_built_in(self.player):
            raise UserError(f"{self.name} has no network to save")
        checked_name(name)  # A bad name is refused before the slow work.
        if not is_repeatable_everywhere(self.player, positions_in_table(self.board).positions):
            raise UserError(
                f"{quoted(self.name)} answers differently when it is asked again, so a table "
                "cannot hold it: return the probabilities, and not a move drawn from them"
            )
        table = TablePlayer.of(self.player)
        return store.save(name, table, overwrite, greedy_strength.judge(table).figures())


AgentLike: TypeAlias = str | os.PathLike[str] | Function | Agent
"""Whatever `load` takes."""


def match_terms(board: Board, games: object, opening: object, seed: object) -> tuple[int, int, int]:
    """The checked number of games, number of opening moves, and seed of a match."""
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

    A name is a profile's, or level1 to level10, easy, medium, hard, random, lines or minimax.
    `FILE.py` and `FILE.py:NAME` are run, with your rights. A function takes a position such as
    `XO./.X./...` and returns a probability for every cell; `value` is its critic, if it has one.

    `board` is one such as "6x7:4"; by default the agent's own, or else 3x3.
    """
    chosen = None if board is None else Board.parse(board)
    if is_own_agent(agent):
        name = getattr(agent, "__name__", type(agent).__name__)
        return _on_board(Agent(f"{name}()", own_player(agent, value)), chosen)
    if value is not None:
        raise UserError("value goes with a policy that is a function")
    if isinstance(agent, Agent):
        return _on_board(agent, chosen)
    return _on_board(_load_by_name(agent, chosen, may_run=True), chosen)


def load_stored(agent: str | os.PathLike[str], board: str | Board | None = None) -> Agent:
    """`load` for a name that was read from a file or found in a folder. It never runs code."""
    chosen = None if board is None else Board.parse(board)
    return _on_board(_load_by_name(agent, chosen, may_run=False), chosen)


def _on_board(agent: Agent, board: Board | None) -> Agent:
    if board is None:
        return agent
    placed = agent._checked() if board == agent.board else agent.on(board)
    return replace(placed, board_was_chosen=True)


def _load_by_name(agent: object, board: Board | None, may_run: bool) -> Agent:
    check_type("an agent", agent, str | os.PathLike, "a name, a path or a function")
    if isinstance(agent, str) and not os.path.lexists(agent):
        name, budget = split_budget(agent)
        if budget:
            return _load_by_name(name, board, may_run).searching(budget)
    return _as_agent(find(agent, board or CLASSIC, may_run))


def _as_agent(found: Found) -> Agent:
    """A level that searches gets its budget in its name, like any other agent that searches."""
    name, player, checkpoint = found
    if isinstance(player, SearchPlayer):
        return Agent(name, player.base, checkpoint).searching(player.budget)
    return Agent(name, player, checkpoint)


def named_opponent(settings: Settings, board: Board | None = None) -> Agent:
    """The agent that `settings.opponent` names. Code runs only if the user has just typed it."""
    try:
        _, budget = split_budget(settings.opponent)
        if budget:
            raise UserError("search never trains a network: leave out the +")
        loader = load if settings.opponent_named else load_stored
        opponent = loader(settings.opponent, board or settings.board)
        if opponent.base:
            raise UserError("search never trains a network, and level10 searches: use level9")
        return opponent
    except UserError as error:
        raise UserError(f"training opponent: {error}") from None


def opponent_of(settings: Settings) -> Player | None:
    """None for self-play."""
    return None if settings.self_play else named_opponent(settings).player


def judge(
    policy: AgentLike, board: str | Board | None = None, value: Function | None = None
) -> dict[str, float]:
    """The exact strength of any agent that `load` takes, such as a function of your own."""
    return load(policy, board, value).evaluate()
