"""A tournament: its progress, and then the standings beside the cross-table."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, ProgressBar

from tttac.evaluation.agents import AgentLike
from tttac.evaluation.tournament.results import Tournament
from tttac.evaluation.tournament.round_robin import tournament
from tttac.game.board import Board
from tttac.support.errors import printable
from tttac.support.tables import percent
from tttac.ui.dialogs.base import Dialog
from tttac.ui.dialogs.export import export_csv
from tttac.ui.jobs import Job
from tttac.ui.widgets.text import PlainLabel, short_path

_MOST_OPPONENTS = 30  # columns of the cross-table


def _cells(result: Tournament, index: int) -> dict[str, str]:
    """One agent's row of the table, by the titles of the columns."""
    agent = result.agents[index]
    cells = {"score": percent(agent.score, 1), "rating": f"{agent.rating:.0f}"}
    if not result.exact:
        cells["score"] += f" ± {agent.margin:.0%}"
    if "optimal" in agent.strength:
        cells["optimal"] = f"{agent.strength['optimal']:,}"
    if agent.unbeatable_as:
        cells["unbeatable"] = agent.unbeatable_as
    for opponent, score in enumerate(result.scores[index][:_MOST_OPPONENTS]):
        cells[f"vs {opponent + 1}"] = "·" if opponent == index else percent(score, 0)
    return cells


class TournamentScreen(Dialog[None]):
    BINDINGS = [Binding("s", "export", show=False)]
    keys_help = "arrows scroll · s saves a CSV · Esc closes"
    AUTO_FOCUS = "DataTable"

    def __init__(self, entries: Sequence[AgentLike], board: Board) -> None:
        super().__init__(f"Tournament on {board}")
        self._entries = entries
        self._board = board
        self._result: Tournament | None = None

    def contents(self) -> ComposeResult:
        yield ProgressBar(1, show_eta=False)
        yield PlainLabel(classes="note")
        yield DataTable(fixed_columns=1, cursor_type="none")

    def on_mount(self) -> None:
        def play(job: Job) -> Tournament:
            def report(share: float, note: str) -> None:
                job.report((share, note))

            return tournament(self._entries, self._board, progress=report, cancelled=job)

        self.in_background("play", play, self._show, self._show_progress, self.show_problem)

    def _show_progress(self, progress: tuple[float, str]) -> None:
        share, note = progress
        self.query_one(ProgressBar).update(progress=share)
        self.query_one(".note", PlainLabel).update(printable(note))

    def action_export(self) -> None:
        if self._result:
            export_csv(self, self._result.to_csv, "tournament.csv", "It has a row for each agent.")

    def _show(self, result: Tournament) -> None:
        self._result = result
        self.query_one(ProgressBar).display = False
        precision = "Exact." if result.exact else "± is a 95% interval."
        self.query_one(".note", PlainLabel).update(
            f"{precision} A draw counts half. “vs 2” is the score against no. 2."
        )
        table = self.query_one(DataTable)
        for index, agent in enumerate(result.agents):
            cells = _cells(result, index)
            if index == 0:
                table.add_columns("", *(Text(title, justify="right") for title in cells))
            name = Text(f"{index + 1:2} {short_path(agent.name)}", "bold")
            table.add_row(name, *(Text(text, justify="right") for text in cells.values()))
        failures = [f"Not graded: {printable(name)}: {cause}" for name, cause in result.failed]
        self.query_one("#problem", PlainLabel).update("\n".join(failures))
