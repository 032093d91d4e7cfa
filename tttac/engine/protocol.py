"""An agent as a Gomocup engine, for Piskvork and c-gomoku-cli."""

import math
import re
import time
from collections.abc import Callable

import numpy as np

from tttac import __version__
from tttac.engine.agent_process import AgentProcess, EngineAgent
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of
from tttac.support.errors import UserError, quoted

_OWN, _OTHER = 1, -1
_RULE_BITS = {1: "exactly five", 2: "a continuous game", 4: "renju", 8: "caro"}
_NUMBER = re.compile(r"-?[0-9]{1,18}")
_MOVES_TO_PLAN_FOR = 20  # a move may use this share of the time left in the match
_SPARE_SHARE, _SPARE_SECONDS = 0.05, 0.02  # of a turn, for the pipe and the manager's clock


def _numbers(text: str, form: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if len(parts) != len(form.split(",")) or not all(map(_NUMBER.fullmatch, parts)):
        raise UserError(f"expected {form}, not {quoted(text)}")
    return list(map(int, parts))


class Engine:
    """Takes the manager's lines one by one. Cells are `x,y` from 0,0 at the top left."""

    def __init__(self, agent: EngineAgent | AgentProcess) -> None:
        self._agent = agent
        self._board = Board(15, 15, 5)  # until START
        self._stones: NDArray | None = None  # from the engine's side
        self._info: dict[str, int] = {}
        self._listed: list[str] | None = None  # between BOARD and DONE
        self._asked = 0.0
        self.ended = False
        self._commands: dict[str, Callable[[str], str | None]] = {
            "START": lambda text: self._start(*_numbers(text, "size") * 2),
            "RECTSTART": lambda text: self._start(*_numbers(text, "width,height")),
            "RESTART": self._restart,
            "BEGIN": lambda _: self._move(self._position()),
            "TURN": self._turn,
            "BOARD": self._begin_board,
            "TAKEBACK": self._take_back,
            "ABOUT": self._about,
        }

    def answer(self, line: str) -> str | None:
        """The reply to a line, if it has one."""
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        command = word.upper()
        self.ended = command == "END"
        if self.ended or not command:
            return None
        try:
            if command == "INFO":  # even between BOARD and DONE
                self._take_info(rest)
                return None
            if self._listed is not None:
                return self._continue_board(line, command == "DONE")
            if command not in self._commands:
                return f"UNKNOWN command {quoted(word)}"
            self._asked = time.monotonic()
            return self._commands[command](rest.strip())
        except UserError as error:
            return f"ERROR {error}"

    def _about(self, _: str) -> str:
        agent = re.sub(r"[^ -~]|\"", "?", re.split(r"[/\\]", self._agent.name)[-1])
        return f'name="tttac {agent}", version="{__version__}"'

    def _start(self, width: int, height: int) -> str:
        self._stones = None
        self._board = Board(height, width, 5)
        self._agent.start(self._board)
        self._stones = np.zeros(width * height, np.int8)
        return "OK"

    def _position(self) -> NDArray:
        if self._stones is None:
            raise UserError("send START first")
        return self._stones.copy()

    def _restart(self, _: str) -> str:
        self._stones = np.zeros_like(self._position())
        return "OK"

    def _take_info(self, text: str) -> None:
        key, value = [*text.lower().split(), "", ""][:2]
        if key in ("timeout_turn", "timeout_match", "time_left", "rule") and _NUMBER.fullmatch(
            value
        ):
            self._info[key] = int(value)

    def _check_rule(self) -> None:
        """INFO must never be answered, so a rule is refused when a move is asked for."""
        if rule := self._info.get("rule"):
            names = [name for bit, name in _RULE_BITS.items() if rule & bit] or [f"rule {rule}"]
            raise UserError(f"tttac plays freestyle (rule 0), not {' with '.join(names)}")

    def _cell(self, x: int, y: int) -> int:
        board = self._board
        if not (0 <= x < board.columns and 0 <= y < board.rows):
            raise UserError(f"{x},{y} is not on the board")
        return y * board.columns + x

    def _place(self, stones: NDArray, x: int, y: int, stone: int) -> None:
        if stones[cell := self._cell(x, y)]:
            raise UserError(f"{x},{y} is taken")
        stones[cell] = stone

    def _turn(self, text: str) -> str:
        stones, (x, y) = self._position(), _numbers(text, "x,y")
        self._place(stones, x, y, _OTHER)
        return self._move(stones)

    def _take_back(self, text: str) -> str:
        stones = self._position()
        if not stones[cell := self._cell(*_numbers(text, "x,y"))]:
            raise UserError(f"there is no stone on {text}")
        stones[cell], self._stones = 0, stones
        return "OK"

    def _begin_board(self, _: str) -> None:
        self._listed = []

    def _continue_board(self, line: str, done: bool) -> str | None:
        assert self._listed is not None
        if not done:
            if len(self._listed) <= self._board.cells:  # one more is already an error
                self._listed.append(line.strip())
            return None
        lines, self._listed = self._listed, None
        stones = np.zeros_like(self._position())
        for x, y, whose in (_numbers(each, "x,y,whose") for each in lines):
            if whose not in (1, 2):
                raise UserError(f"a stone is 1 (mine) or 2 (the opponent's), not {whose}")
            self._place(stones, x, y, _OWN if whose == 1 else _OTHER)
        return self._move(stones)

    def _seconds(self) -> float:
        """What the manager's limits leave for this move."""
        limit = self._info.get("timeout_turn", math.inf)
        match = self._info.get("timeout_match")
        if match != 0:  # which means no limit
            limit = min(limit, self._info.get("time_left", match or math.inf) / _MOVES_TO_PLAN_FOR)
        spent = time.monotonic() - self._asked
        return limit / 1000 * (1 - _SPARE_SHARE) - _SPARE_SECONDS - spent

    def _move(self, stones: NDArray) -> str:
        self._check_rule()
        self._stones, board = stones, self._board
        if rules_of(board).result(np.stack([stones, -stones], 1))[1].any():
            raise UserError("the game is over")
        cell = self._agent.move(stones, self._seconds())
        stones[cell] = _OWN
        if "time_left" in self._info:  # in case the manager does not say again
            self._info["time_left"] -= math.ceil(1000 * (time.monotonic() - self._asked))
        return f"{cell % board.columns},{cell // board.columns}"
