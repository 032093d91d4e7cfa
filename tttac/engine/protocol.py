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

_OWN = 1
_OTHER = -1
_RULE_BITS = {1: "exactly five", 2: "a continuous game", 4: "renju", 8: "caro"}
_NUMBER = re.compile(r"-?[0-9]{1,18}")
_MOVES_TO_PLAN_FOR = 20  # The time left in the match is divided among this many moves.
_INFO_KEYS = ("timeout_turn", "timeout_match", "time_left", "rule")
# This much of each turn is left unused, for the pipe and the manager's clock.
_SPARE_SHARE = 0.05
_SPARE_SECONDS = 0.02


def _parse_numbers(text: str, form: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if len(parts) != len(form.split(",")) or not all(map(_NUMBER.fullmatch, parts)):
        raise UserError(f"expected {form}, not {quoted(text)}")
    return list(map(int, parts))


def _split_first_word(text: str) -> tuple[str, str]:
    """The first word and the rest. Either may be empty."""
    words = text.split(maxsplit=1)
    words += [""] * (2 - len(words))
    return words[0], words[1].strip()


class Engine:
    """Takes the manager's lines one by one. Cells are `x,y` from 0,0 at the top left."""

    def __init__(self, agent: EngineAgent | AgentProcess) -> None:
        self._agent = agent
        self._board = Board(15, 15, 5)  # until START
        self._stones: NDArray | None = None  # from the engine's side
        self._info: dict[str, int] = {}
        self._board_lines: list[str] | None = None  # between BOARD and DONE
        self._request_time = 0.0
        self.ended = False
        self._commands: dict[str, Callable[[str], str | None]] = {
            "START": self._start_square,
            "RECTSTART": lambda text: self._start(*_parse_numbers(text, "width,height")),
            "RESTART": self._restart,
            "BEGIN": lambda _: self._move(self._position()),
            "TURN": self._turn,
            "BOARD": self._begin_board,
            "TAKEBACK": self._take_back,
            "ABOUT": self._about,
        }

    def answer(self, line: str) -> str | None:
        """The reply to a line, if it has one."""
        word, rest = _split_first_word(line)
        command = word.upper()
        self.ended = command == "END"
        if self.ended or not command:
            return None
        try:
            if command == "INFO":  # even between BOARD and DONE
                self._read_info(rest)
                return None
            if self._board_lines is not None:
                return self._continue_board(line, command == "DONE")
            if command not in self._commands:
                return f"UNKNOWN command {quoted(word)}"
            self._request_time = time.monotonic()
            return self._commands[command](rest)
        except UserError as error:
            return f"ERROR {error}"

    def _about(self, _: str) -> str:
        file_name = re.split(r"[/\\]", self._agent.name)[-1]
        agent = re.sub(r"[^ -~]|\"", "?", file_name)  # The protocol is ASCII, and has no escapes.
        return f'name="tttac {agent}", version="{__version__}"'

    def _start_square(self, text: str) -> str:
        [size] = _parse_numbers(text, "size")
        return self._start(size, size)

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

    def _read_info(self, text: str) -> None:
        key, rest = _split_first_word(text.lower())
        value, _ = _split_first_word(rest)
        if key in _INFO_KEYS and _NUMBER.fullmatch(value):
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
        cell = self._cell(x, y)
        if stones[cell]:
            raise UserError(f"{x},{y} is taken")
        stones[cell] = stone

    def _turn(self, text: str) -> str:
        stones = self._position()
        x, y = _parse_numbers(text, "x,y")
        self._place(stones, x, y, _OTHER)
        return self._move(stones)

    def _take_back(self, text: str) -> str:
        stones = self._position()
        cell = self._cell(*_parse_numbers(text, "x,y"))
        if not stones[cell]:
            raise UserError(f"there is no stone on {text}")
        stones[cell] = 0
        self._stones = stones
        return "OK"

    def _begin_board(self, _: str) -> None:
        self._board_lines = []

    def _continue_board(self, line: str, done: bool) -> str | None:
        assert self._board_lines is not None
        if not done:
            if len(self._board_lines) <= self._board.cells:  # One line more is already an error.
                self._board_lines.append(line.strip())
            return None
        lines = self._board_lines
        self._board_lines = None
        stones = np.zeros_like(self._position())
        for stone_line in lines:
            x, y, whose = _parse_numbers(stone_line, "x,y,whose")
            if whose not in (1, 2):
                raise UserError(f"a stone is 1 (mine) or 2 (the opponent's), not {whose}")
            self._place(stones, x, y, _OWN if whose == 1 else _OTHER)
        return self._move(stones)

    def _seconds_for_move(self) -> float:
        """What the manager's limits leave for this move."""
        limit = self._info.get("timeout_turn", math.inf)
        match = self._info.get("timeout_match")
        if match != 0:  # A timeout_match of 0 means that there is no limit.
            time_left = self._info.get("time_left", match or math.inf)
            limit = min(limit, time_left / _MOVES_TO_PLAN_FOR)
        spent = time.monotonic() - self._request_time
        return limit / 1000 * (1 - _SPARE_SHARE) - _SPARE_SECONDS - spent

    def _move(self, stones: NDArray) -> str:
        self._check_rule()
        self._stones = stones
        board = self._board
        from_both_sides = np.stack([stones, -stones], 1)
        is_over = rules_of(board).result(from_both_sides)[1]
        if is_over.any():
            raise UserError("the game is over")
        cell = self._agent.move(stones, self._seconds_for_move())
        stones[cell] = _OWN
        if "time_left" in self._info:  # The manager may not send it again.
            self._info["time_left"] -= math.ceil(1000 * (time.monotonic() - self._request_time))
        return f"{cell % board.columns},{cell // board.columns}"
