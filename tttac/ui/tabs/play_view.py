"""How a game looks: the board with its overlay, the gauge, the last choice and the moves."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from tttac.agent.player import Opinion, Player
from tttac.analysis.moves import move_values
from tttac.analysis.review import Review
from tttac.api.agents import Agent
from tttac.api.sitting import Sitting
from tttac.errors import UserError, printable
from tttac.game.arrays import Host
from tttac.game.notation import switch_view
from tttac.game.proof import Solution
from tttac.profiles.files import SUFFIX
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Mark, Picture, fit
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.marks import policy_marks, proof_marks, value_marks
from tttac.ui.widgets.moves import MoveList, Moves
from tttac.ui.widgets.text import MUTED, Label, Piece, entitle, line, side_style

OVERLAYS = ("policy", "value", "advantage", "perfect", "off")
_CAPTIONS = {
    "policy": "policy: how it would move, in %",
    "value": "value after each move",
    "advantage": "advantage over V(s)",
    "perfect": "perfect play, exact",
    "off": "hints off",
}


class Exact(NamedTuple):
    own_policy: float | None
    solution: Solution


@dataclass(frozen=True)
class Scene:
    sitting: Sitting
    overlay: str
    cursor: int | None
    numpad: bool
    exact: Exact | None
    review: Review | None
    banner: str
    welcome: bool
    sampling: bool
    score: list[int]


def short_name(agent: Agent) -> str:
    name = printable(Path(agent.name).name.removesuffix(SUFFIX))
    return name if len(name) <= 16 else f"{name[:15]}…"


@lru_cache(16)
def _move_values(player: Player, position: tuple[int, ...], opponent: Player | None) -> Host:
    """Remembered, because every step of the cursor redraws, and 15×15 has 225 moves to value."""
    return move_values(player, np.array(position, np.int8), opponent)


class PlayView(Horizontal):
    def compose(self) -> ComposeResult:
        with Vertical(id="table", classes="panel"):
            yield Label(id="turn")
            yield BoardView(id="game")
            yield Label(id="hint")
        with Vertical(id="aside"):
            yield Gauge(classes="panel")
            with Vertical(id="choice", classes="panel"):
                yield BoardView(id="past", disabled=True)
                yield Bars()
                yield Chart()
            yield MoveList(classes="panel")

    def show(self, scene: Scene) -> None:
        sitting = scene.sitting
        record, hints = sitting.record, scene.overlay != "off"
        opinion = None if record.over else sitting.adviser.player.think(record.position[:, None])
        self.set_class(record.board.columns > 10, "crowded")
        self._show_board(scene, opinion)
        self._show_gauge(scene, opinion)
        self._show_choice(scene)
        moves = self.query_one(MoveList)
        verdicts = scene.review.verdicts if scene.review else ()
        moves.show(
            Moves(record.board, list(sitting.moves), record.ply, verdicts, scene.numpad, hints)
        )
        score = "won {} · drew {} · lost {}".format(*scene.score) if len(sitting.seats) == 1 else ""
        entitle(moves, "Moves", score)

    def _marks(self, scene: Scene, opinion: Opinion) -> dict[int, Mark]:
        agent, position = scene.sitting.adviser, scene.sitting.record.position
        if scene.overlay == "policy":
            return policy_marks(position, opinion.policy[:, 0])
        if scene.overlay == "perfect":
            return proof_marks(position, scene.exact.solution.moves) if scene.exact else {}
        if scene.overlay == "off" or not agent.player.has_critic:
            return {}
        opponent = None
        with suppress(UserError):
            opponent = agent.training_opponent
        values = _move_values(agent.player, tuple(position.tolist()), opponent)
        return value_marks(values if scene.overlay == "value" else values - opinion.value[0])

    def _show_board(self, scene: Scene, opinion: Opinion | None) -> None:
        sitting, view = scene.sitting, self.query_one("#game", BoardView)
        record = sitting.record
        picture = Picture(
            record.board,
            switch_view(record.position),
            self._marks(scene, opinion) if opinion else {},
            None if record.over else scene.cursor,
            record.moves[record.ply - 1] if record.ply else None,
            record.winning_cells,
            scene.numpad,
        )
        view.show(picture)
        names = {side: short_name(agent) for side, agent in sitting.seats.items()}
        person = "you" if names else "player"
        x, o = (line((side, side_style(side)), f" {names.get(side, person)}") for side in "XO")
        caption = _CAPTIONS[scene.overlay]
        if scene.overlay in ("value", "advantage"):
            caption += ", in tenths" * (
                view.size.width > 0 and fit(record.board, *view.size).width < 5
            )
            caption = caption if sitting.adviser.player.has_critic else "this agent has no critic"
        elif scene.overlay == "perfect" and not record.board.listable:
            caption = "perfect play; ? is not proved"
        entitle(
            self.query_one("#table"),
            line(x, ("  vs  ", MUTED), o, " (sampling)" * scene.sampling),
            caption,
        )
        self.query_one("#turn", Label).show(_turn(scene, names))
        self.query_one("#hint", Label).show(_hint(scene))

    def _show_gauge(self, scene: Scene, opinion: Opinion | None) -> None:
        gauge, agent, exact = self.query_one(Gauge), scene.sitting.adviser, scene.exact
        gauge.display = opinion is not None  # a finished game leaves its room to the review
        reading = Reading(note="hints off", unknown="")
        if opinion and scene.overlay != "off":
            reading = Reading(
                float(opinion.value[0]) if agent.player.has_critic else None,
                exact.own_policy if exact else None,
                exact.solution.best if exact else None,
                agent.player.gamma,
                unknown="not solved" if exact else "…",
            )
        gauge.show(reading)
        side = scene.sitting.record.mover
        title = line("Value for ", (side, side_style(side)), ", to move")
        entitle(gauge, title, f"{short_name(agent)}, γ = {agent.player.gamma:g}")

    def _show_choice(self, scene: Scene) -> None:
        """The distribution behind the agent's last move, and the review once there is one."""
        sitting, panel = scene.sitting, self.query_one("#choice")
        record, ply = sitting.record, sitting.last_agent_ply()
        past, bars, chart = (
            panel.query_one(BoardView),
            panel.query_one(Bars),
            panel.query_one(Chart),
        )
        small = record.board.rows <= 4 and record.board.columns <= 5
        room = ply is not None or not scene.review
        chart.display, past.display, bars.display = (
            bool(scene.review),
            room and small,
            room and not small,
        )
        panel.set_class(bool(scene.review), "reviewing")
        if scene.review:
            chart.show(_review_plot(scene.review, record.ply, sitting.adviser.player.has_critic))
        title, subtitle = "Agent's last move", ""
        if ply is None or scene.overlay == "off":
            past.show(None)
            bars.show(None)
        else:
            move, position = sitting.moves[ply], record.positions[ply]
            policy = sitting.seats[move.side].player.think(position[:, None]).policy[:, 0]
            name = record.board.cell_name(move.cell, scene.numpad)
            title, subtitle = (
                f"Last: {move.side} chose {name} at {policy[move.cell]:.0%}",
                move.reason,
            )
            marks = policy_marks(position, policy)
            past.show(
                Picture(record.board, switch_view(position), marks, move.cell, numpad=scene.numpad)
            )
            likely = np.flatnonzero(policy >= 0.005).tolist()
            cells = sorted(
                {move.cell, *likely}, key=lambda cell: (cell != move.cell, -policy[cell])
            )[:12]
            names = [record.board.cell_name(cell) for cell in cells]
            rows = zip(names, cells, policy[cells].tolist(), strict=True)
            bars.show(BarList([Bar(n, p, f"{p:.0%}", cell == move.cell) for n, cell, p in rows]))
        if scene.review:
            blunders = sum(verdict.blunder for verdict in scene.review.verdicts)
            proved = "" if record.board.listable else " proved"
            subtitle = f"{blunders or 'no'} blunder{'s' * (blunders != 1)}{proved} · [ ] step"
        entitle(panel, "Review" if scene.review and ply is None else title, subtitle)


def _review_plot(review: Review, ply: int, has_critic: bool) -> Plot:
    plies = np.arange(len(review.exact), dtype=float)
    series = [Series(plies, review.exact, "exact", 0)]
    if has_critic:
        series.append(Series(plies, review.critic, "critic", 2))
    markers = [(float(i + 1), "??") for i, verdict in enumerate(review.verdicts) if verdict.blunder]
    return Plot("For X", series, "move", [*markers, *[(ply, "")] * (ply < len(plies))], -1, 1)


def _turn(scene: Scene, names: dict[str, str]) -> Piece:
    record = scene.sitting.record
    side = record.winner if record.over else record.mover
    if side is None:
        return "A draw.", "bold"
    yours = len(names) == 1 and side not in names
    who = side if len(names) != 1 else names.get(side, "")
    if record.over:
        return "You win!" if yours else f"{who} wins.", side_style(side)
    return f"Your move, as {side}" if yours else f"{who} to move", side_style(side)


def _hint(scene: Scene) -> Piece:
    sitting = scene.sitting
    if scene.banner:
        return scene.banner, "$accent"
    if sitting.record.over:
        return "n new game · [ ] review · x or o side", MUTED
    if len(sitting.seats) == 2:
        return "Space pauses · [ ] step", MUTED
    if not sitting.at_end:
        return "] steps on, or play a new move", MUTED
    if scene.welcome:
        how = "Press 1–9" if sitting.record.board.classic else "Arrows, Enter"
        return f"{how} or click. t trains; ? helps", "$accent"
    return "x or o picks a side · t trains · ? helps", MUTED
