"""About one agent: how it was trained, or the positions that it gets wrong."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.reactive import var

from tttac.agent.table import TablePlayer
from tttac.evaluation.agents import Agent
from tttac.evaluation.exact.mistakes import Mistake, find_mistakes
from tttac.game.board import Board
from tttac.game.formats.notation import switch_view
from tttac.learning.settings import flag
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError, printable
from tttac.ui.agents.agent_list import AgentRow
from tttac.ui.guard import sentence
from tttac.ui.panel import Panel
from tttac.ui.widgets.board import BoardView, Mark, Picture
from tttac.ui.widgets.chart import Chart
from tttac.ui.widgets.mistakes import Browse, MistakeList
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.text import MUTED, Label, Piece, entitle, line, switcher

VIEWS = ("run", "mistakes")


class DetailsRequest(NamedTuple):
    entry: AgentRow
    board: Board
    view: str


class Facts(NamedTuple):
    agent: Agent
    mistakes: list[Mistake] | None


def _gather(request: DetailsRequest) -> Facts:
    agent = request.entry.load(request.board)
    return Facts(agent, find_mistakes(agent.player) if request.view == "mistakes" else None)


def _run_in_words(run: Checkpoint) -> list[Piece]:
    """What sets it apart comes first, because the panel may cut the rest off."""
    settings, lines = run.settings, list[Piece]()
    if code := settings.code:
        lines.append(
            (f"Learned with the {code.description} in {code.name}, not run unasked.", "$accent")
        )
    for updates, changes in groupby(run.changes, key=lambda change: change.updates):
        made = ", ".join(f"{flag(x.name)} {x.before} → {x.after}" for x in changes)
        lines.append((f"At update {updates:,}: {made}", "$accent"))
    pairs = (line((f"{flag(name)}=", MUTED), text) for name, text in settings.in_effect().items())
    return [*lines, Content(" ").join(pairs)]


def _runless_in_words(agent: Agent) -> str:
    if isinstance(agent.player, TablePlayer):
        critic = "a policy and a value" if agent.player.has_critic else "a policy"
        return f"A table: {critic} for every position. It runs no code, and cannot train on."
    if agent.from_code:
        return "Your own code. On a board of up to 12 cells, s keeps it as a table."
    return "It has no training run."


def _marks(mistake: Mistake) -> dict[int, Mark]:
    return {
        mistake.cell: Mark(("plays", "✗"), -1, signed=True),
        mistake.better: Mark(("right", "✓"), 1, signed=True),
    }


class About(Horizontal, Panel):
    request: var[DetailsRequest | None] = var(None, init=False, always_update=True)
    facts: var[Facts | UserError | None] = var(None, init=False, always_update=True)
    mistake = var(0, init=False)
    numpad = var(False, init=False)

    def compose(self) -> ComposeResult:
        yield Chart()
        yield MistakeList()
        yield BoardView()
        with VerticalScroll(can_focus=False):
            yield Label()

    def watch_request(self, request: DetailsRequest) -> None:
        title = line(printable(request.entry.name), "  ", switcher(VIEWS, request.view))
        hint = "←→ next mistake · " * (request.view == "mistakes")
        entitle(self, title, f"{hint}v switches")
        self.set_class(request.view == "mistakes", "mistakes")
        self.in_background("facts", lambda _: _gather(request), self._arrived, failed=self._arrived)
        if request.view == "mistakes":  # the search may be slow, so what is stale goes now
            self.facts = None

    def _arrived(self, facts: Facts | UserError) -> None:
        self.facts, self.mistake = facts, 0

    def browse(self, index: int) -> None:
        if isinstance(self.facts, Facts) and self.facts.mistakes:
            self.mistake = min(max(index, 0), len(self.facts.mistakes) - 1)

    def on_mistake_list_picked(self, event: MistakeList.Picked) -> None:
        self.browse(event.index)

    def _show(self) -> None:
        facts, words = self.facts, self.query_one(Label)
        if facts is None:
            self._reveal(VerticalScroll)
            words.update(line(("Looking for its mistakes…", MUTED)))
        elif isinstance(facts, UserError):
            self._reveal(VerticalScroll)
            words.update(line((sentence(facts), "$error")))
        elif facts.mistakes is not None:
            self._show_mistakes(facts.agent.board, facts.mistakes)
        elif run := facts.agent.checkpoint:
            self._reveal(Chart, VerticalScroll)
            self.query_one(Chart).show(replace(strength_plot(run.history), markers=()))
            words.update(Content("\n").join(map(line, _run_in_words(run))))
        else:
            self._reveal(VerticalScroll)
            words.update(_runless_in_words(facts.agent))

    watch_facts = watch_mistake = watch_numpad = _show

    def _reveal(self, *kinds: type) -> None:
        for child in self.children:
            child.display = isinstance(child, kinds)

    def _show_mistakes(self, board: Board, mistakes: list[Mistake]) -> None:
        self.set_class(board.rows > 10 and bool(mistakes), "tall")
        self._reveal(MistakeList, *[BoardView] * bool(mistakes))
        self.query_one(MistakeList).show(Browse(board, mistakes, self.mistake, self.numpad))
        for mistake in mistakes[self.mistake : self.mistake + 1]:
            stones = switch_view(mistake.position)
            self.query_one(BoardView).show(
                Picture(board, stones, _marks(mistake), numpad=self.numpad)
            )
