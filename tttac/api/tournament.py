"""Grading many agents at once: each plays every other, and one that fails spoils nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from itertools import combinations

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.defeat import can_lose
from tttac.analysis.match import is_repeatable, match_between
from tttac.analysis.odds import SEATS
from tttac.analysis.played import played_by_table
from tttac.analysis.ranking import cross_table
from tttac.api.agents import Agent, AgentLike, load, match_terms
from tttac.api.entries import Entry, gather
from tttac.api.grades import Failure, Tournament, ranked
from tttac.api.isolation import Answerable, EntryError, Room
from tttac.errors import UserError, check_type
from tttac.game.arrays import Host
from tttac.game.board import CLASSIC, Board
from tttac.game.rules import rules_of
from tttac.game.tree import whole_game
from tttac.learning.settings import Spec
from tttac.watching import report, watching

TIMEOUT = Spec(float, "Seconds for a .py entry to answer 100 positions", span=(0.1, 86_400))
Progress = Callable[[float, str], object]


def tournament(
    entries: AgentLike | Iterable[AgentLike],
    board: str | Board | None = None,
    *,
    games: int = 200,
    opening: int | None = None,
    seed: int = 0,
    timeout: float = 10,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Tournament:
    """Every entry against every other: exactly on up to 12 cells, and else `games` a pair.

    An entry is an agent, or a folder of profile files; a .py file runs only if it is named itself.
    `board` is by default the one that most entries are for. `progress` gets the share done and a
    note. Once `cancelled()` is true, this raises `concurrent.futures.CancelledError`.
    """
    for name, function in (("progress", progress), ("cancelled", cancelled)):
        check_type(name, function, Callable | None, "a function")  # type: ignore[arg-type]
    chosen = None if board is None else Board.parse(board)
    gathered, ignored = gather(entries)
    with closing(Room(TIMEOUT.read("timeout", timeout))) as room:
        event = _Event(room, progress or (lambda _share, _note: None), cancelled or bool)
        event.load(gathered)
        chosen = chosen or event.usual_board()
        terms = match_terms(chosen, games, opening, seed)
        event.seat(chosen)
        scores, margins = event.compute(terms[1]) if chosen.listable else event.play(*terms)
    standings = ranked(list(event.players), scores, margins, event.strengths)
    return Tournament(chosen, *standings, sorted(event.failed), ignored, event.unsteady)


class _Event:
    """The stages of a tournament. Each drops the entries that fail in it."""

    def __init__(self, room: Room, progress: Progress, cancelled: Callable[[], bool]) -> None:
        self._room, self._progress, self._cancelled = room, progress, cancelled
        self._agents: dict[str, Agent | str] = {}  # text stands for a file that the room runs
        self.players: dict[str, Player] = {}
        self.strengths: dict[str, dict[str, float]] = {}
        self.failed: list[Failure] = []
        self.unsteady: list[str] = []

    def _step(self, start: float, size: float, note: str) -> AbstractContextManager[None]:
        return watching(lambda share: self._progress(start + size * share, note), self._cancelled)

    @contextmanager
    def _turn_of(self, name: str, start: float, size: float, note: str) -> Iterator[None]:
        try:
            with self._step(start, size, note):
                report(0)
                yield
        except (UserError, EntryError) as error:
            if isinstance(error, EntryError):
                name = next(n for n, player in self.players.items() if player is error.player)
            self.failed.append(Failure(name, str(error)))
            self._agents.pop(name, None)
            self.players.pop(name, None)

    def load(self, entries: list[Entry]) -> None:
        for index, entry in enumerate(entries):
            with self._turn_of(entry.name, 0.05 * index / len(entries), 0, entry.name):
                if entry.problem:
                    raise UserError(entry.problem)
                agent = entry.agent
                self._agents[entry.name] = str(agent) if entry.is_code_file else load(agent)

    def usual_board(self) -> Board:
        agents = self._agents.values()
        boards = Counter(a.board for a in agents if isinstance(a, Agent) and a.has_own_board)
        if boards:
            return boards.most_common(1)[0][0]
        for name, agent in list(self._agents.items()):
            if isinstance(agent, str):
                with self._turn_of(name, 0.05, 0, name):
                    return self._room.own_board(agent) or CLASSIC
        return CLASSIC

    def seat(self, board: Board) -> None:
        self._board = board
        for name, agent in list(self._agents.items()):
            with self._turn_of(name, 0.05, 0, name):
                if isinstance(agent, str):
                    ask = partial(self._room.choices, agent, board)
                    self.players[name] = Answerable(board, ask, samples=True)
                elif (placed := agent.on(board)).from_code:
                    self.players[name] = Answerable(board, placed.player.choices, samples=True)
                else:
                    self.players[name] = placed.player

    def compute(self, opening: int) -> tuple[Host, Host]:
        tree, tables, size = whole_game(self._board), [], 0.55 / max(len(self.players), 1)
        for index, (name, player) in enumerate(list(self.players.items())):
            with self._turn_of(name, 0.05 + index * size, size, name):
                choices = player.choices_by(player.survey(tree).policy)
                if not is_repeatable(player):
                    self.unsteady.append(name)
                seats, optimal = played_by_table(self._board, choices)
                self.strengths[name] = _verdicts(seat.unbeatable for seat in seats)
                self.strengths[name] |= {"optimal": optimal or 0, "positions": tree.size}
                tables.append(choices.astype(np.float32))
        with self._step(0.6, 0.4, "every pair"):
            scores = cross_table(tree, tables, opening) if tables else np.zeros((0, 0))
        return scores, np.zeros_like(scores)

    def play(self, games: int, opening: int, seed: int) -> tuple[Host, Host]:
        for name, player in list(self.players.items()):
            with self._turn_of(name, 0.05, 0, name):
                player.choices(rules_of(self._board).empty)  # even an entry with no rival left
                if self._board.solvable:
                    losing = (can_lose(player, seat, player.choices) for seat in SEATS)
                    self.strengths[name] = _verdicts(not loses for loses in losing)
        pairs = list(combinations(self.players, 2))
        results = {(name, name): (0.5, 0.0) for name in self.players}
        for index, (first, second) in enumerate(pairs):
            if first in self.players and second in self.players:
                size, players = 0.95 / len(pairs), (self.players[first], self.players[second])
                with self._turn_of(first, 0.05 + index * size, size, f"{first} v {second}"):
                    # Openings of its own make each match independent of the others.
                    match = match_between(*players, games, opening, seed * len(pairs) + index)
                    results[first, second] = match.score, match.margin
                    results[second, first] = 1 - match.score, match.margin
        table = np.array([results[a, b] for a in self.players for b in self.players])
        scores, margins = table.T.reshape(2, len(self.players), len(self.players))
        return scores, margins


def _verdicts(unbeatable: Iterable[bool]) -> dict[str, float]:
    return {f"unbeatable_as_{seat}": safe for seat, safe in zip(SEATS, unbeatable, strict=True)}
