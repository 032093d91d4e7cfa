"""The panel about one agent: a summary, all its settings, or the positions that it gets wrong."""

from dataclasses import replace
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.geometry import clamp
from textual.reactive import var

from tttac.evaluation.agents import Agent
from tttac.evaluation.exact.mistakes import Mistake, find_mistakes
from tttac.game.board import Board
from tttac.game.formats.notation import switch_view
from tttac.support.errors import UserError
from tttac.ui.agents.agent_list import AgentRow
from tttac.ui.agents.descriptions import all_settings, summary
from tttac.ui.panel import Panel, sentence
from tttac.ui.widgets.board import BoardView, Mark, Picture
from tttac.ui.widgets.chart import Chart
from tttac.ui.widgets.mistakes import Browse, MistakeList
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.text import MUTED, PlainLabel, line, set_border_text, short_path, switcher

VIEWS = ("summary", "settings", "mistakes")


class AgentFacts(NamedTuple):
    agent: Agent
    view: str
    text: Content
    mistakes: list[Mistake]


def _find_facts(row: AgentRow, board: Board, view: str) -> AgentFacts:
    agent = row.load(board)
    if view == "mistakes":
        return AgentFacts(agent, view, Content(), find_mistakes(agent.player))
    if view == "settings":
        return AgentFacts(agent, view, all_settings(agent), [])
    return AgentFacts(agent, view, summary(agent), [])


class AgentDetails(Horizontal, Panel):
    facts: AgentFacts | None = None
    mistake_index = var(0, init=False)
    numpad = var(False, init=False)

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield PlainLabel()
        yield Chart()
        yield MistakeList()
        yield BoardView()

    def describe(self, row: AgentRow, board: Board, view: str) -> None:
        title = line(short_path(row.name), "  ", switcher(VIEWS, view))
        if view == "mistakes":
            set_border_text(self, title, "←→ next mistake · i switches")
            self._show_text(line(("Looking for its mistakes…", MUTED)))
        else:
            set_border_text(self, title, "i switches")
        self.set_class(view == "mistakes", "mistakes")
        self.in_background(
            "facts", lambda _: _find_facts(row, board, view), self._show, failed=self._show_error
        )

    def clear(self) -> None:
        self.cancel_job("facts")
        set_border_text(self, "")
        self._show_text(Content())

    def _show_only(self, *kinds: type) -> None:
        for child in self.children:
            child.display = isinstance(child, kinds)

    def _show_text(self, text: Content) -> None:
        self.facts = None
        self.query_one(PlainLabel).update(text)
        self._show_only(VerticalScroll)

    def _show_error(self, error: UserError) -> None:
        self._show_text(line((sentence(error), "$error")))

    def _show(self, facts: AgentFacts) -> None:
        self.facts = facts
        self.query_one(PlainLabel).update(facts.text)
        run = facts.agent.checkpoint
        if facts.view == "mistakes":
            self.mistake_index = 0
            self._show_mistakes()
        elif facts.view == "summary" and run:
            self.query_one(Chart).show(replace(strength_plot(run.history), markers=()))
            self._show_only(VerticalScroll, Chart)
        else:
            self._show_only(VerticalScroll)

    def _show_mistakes(self) -> None:
        if self.facts is None or self.facts.view != "mistakes":
            return
        board = self.facts.agent.board
        mistakes = self.facts.mistakes
        self.set_class(board.rows > 10 and bool(mistakes), "tall")
        self.query_one(MistakeList).show(Browse(board, mistakes, self.mistake_index, self.numpad))
        if not mistakes:
            self._show_only(MistakeList)
            return
        mistake = mistakes[self.mistake_index]
        marks = {
            mistake.cell: Mark(("plays", "✗"), -1, signed=True),
            mistake.better: Mark(("right", "✓"), 1, signed=True),
        }
        stones = switch_view(mistake.position)
        self.query_one(BoardView).show(Picture(board, stones, marks, numpad=self.numpad))
        self._show_only(MistakeList, BoardView)

    def validate_mistake_index(self, index: int) -> int:
        if self.facts and self.facts.mistakes:
            return clamp(index, 0, len(self.facts.mistakes) - 1)
        return 0

    def watch_mistake_index(self) -> None:
        self._show_mistakes()

    def watch_numpad(self) -> None:
        self._show_mistakes()

    def on_mistake_list_picked(self, event: MistakeList.Picked) -> None:
        self.mistake_index = event.index
