"""A tournament: its progress, and then the standings beside the cross-table."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, ProgressBar

from tttac.evaluation.agents import AgentLike
from tttac.evaluation.tournament.results import Standing, Tournament
from tttac.evaluation.tournament.round_robin import tournament
from tttac.game.board import Board
from tttac.support.errors import UserError, printable
from tttac.support.tables import percent
from tttac.ui.dialogs.base import Dialog
from tttac.ui.dialogs.export import export_csv
from tttac.ui.guard import sentence
from tttac.ui.jobs import Job
from tttac.ui.widgets.text import Label, line

_MOST_RIVALS = 30  # columns of the cross-table


def _figures(agent: Standing, result: Tournament) -> dict[str, str]:
    margin = "" if result.exact else f" ± {agent.margin:.0%}"
    figures = {"score": percent(agent.score, 1) + margin, "rating": f"{agent.rating:.0f}"}
    if "optimal" in agent.strength:
        figures["optimal"] = f"{agent.strength['optimal']:,}"
    return figures | ({"unbeatable": agent.unbeatable_as} if agent.unbeatable_as else {})


class TournamentScreen(Dialog[None]):
    BINDINGS = [Binding("s", "export", show=False)]
    keys_help = "arrows scroll · s saves a CSV · Esc closes"
    AUTO_FOCUS = "DataTable"

    def __init__(self, entries: Sequence[AgentLike], board: Board) -> None:
        super().__init__(f"Tournament on {board}")
        self._entries, self._board = entries, board
        self._result: Tournament | None = None

    def contents(self) -> ComposeResult:
        yield ProgressBar(1, show_eta=False)
        yield Label(classes="note")
        yield DataTable(fixed_columns=1, cursor_type="none")

    def on_mount(self) -> None:
        def play(job: Job) -> Tournament:
            def report(share: float, note: str) -> None:
                job.report((share, note))

            return tournament(self._entries, self._board, progress=report, cancelled=job)

        self.in_background("play", play, self._show, self._show_progress, self._show_error)

    def _show_progress(self, progress: tuple[float, str]) -> None:
        self.query_one(ProgressBar).update(progress=progress[0])
        self.query_one(".note", Label).update(printable(progress[1]))

    def _show_error(self, error: UserError) -> None:
        self.query_one("#problem", Label).update(sentence(error))

    def action_export(self) -> None:
        if self._result:
            export_csv(self, self._result.to_csv, "tournament.csv", "A row for every entry")

    def _show(self, result: Tournament) -> None:
        self._result = result
        self.query_one(ProgressBar).display = False
        how = "Exact." if result.exact else "± is a 95% interval."
        self.query_one(".note", Label).update(
            f"{how} A draw counts half. v2 is the % scored against the second."
        )
        table, rivals = self.query_one(DataTable), range(min(len(result.agents), _MOST_RIVALS))
        for rank, (agent, scores) in enumerate(zip(result.agents, result.scores, strict=True)):
            cells = _figures(agent, result)
            cells |= {f"v{x + 1}": "·" if x == rank else f"{100 * scores[x]:.0f}" for x in rivals}
            if rank == 0:
                table.add_columns("", *(Text(title, justify="right") for title in cells))
            name = Text(f"{rank + 1:2} {printable(agent.name)[-32:]}", "bold")
            table.add_row(name, *(Text(text, justify="right") for text in cells.values()))
        failures = [f"Not graded: {printable(name)}: {why}" for name, why in result.failed]
        self.query_one("#problem", Label).update(line("\n".join(failures)))
