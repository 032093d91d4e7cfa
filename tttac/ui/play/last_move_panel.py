"""The probabilities from which the agent chose its last move."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from tttac.game.arrays import NDArray
from tttac.game.formats.notation import switch_view
from tttac.ui.play.captions import percent
from tttac.ui.play.live_game import PlayedMove
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.marks import policy_marks, search_marks
from tttac.ui.widgets.text import set_border_text

_MOST_BARS = 12


class LastMovePanel(Vertical):
    """Shows a small board on 3×3, and a bar for each likely move on any other board."""

    def compose(self) -> ComposeResult:
        yield BoardView(id="past", disabled=True)
        yield Bars()

    def show(self, state: PlayState, numpad: bool) -> None:
        move = state.game.last_agent_move()
        is_wanted = state.hints and state.details and state.shown is state.game and not state.puzzle
        if move is None or move.decision is None or not is_wanted:
            self.display = False
            return
        self.display = True
        policy, _, search = move.decision
        shares = search.shares if search else policy
        name = move.board.cell_name(move.cell, numpad)
        share = f"at {percent(shares[move.cell])}"
        actor = f"actor alone {percent(policy[move.cell])}"
        if search:
            set_border_text(self, f"Last: search chose {name}", f"{share}; {actor}")
        elif state.game.agents[move.side].base:  # The search of an earlier launch is not kept.
            set_border_text(self, f"Last: search chose {name}", actor)
        elif move.by_reflex:
            set_border_text(self, f"Last: reflex chose {name}", "an aid, not the actor")
        else:
            set_border_text(self, f"Last: {move.side} chose {name} {share}", move.reason)

        small_board = self.query_one(BoardView)
        bars = self.query_one(Bars)
        small_board.display = move.board.classic
        bars.display = not move.board.classic
        if bars.display:
            bars.show(_bars(move, shares))
            return
        if search:
            marks = search_marks(move.position, shares, policy)
        else:
            marks = policy_marks(move.position, policy)
        stones = switch_view(move.position)
        small_board.show(Picture(move.board, stones, marks, cursor=move.cell, numpad=numpad))


def _bars(move: PlayedMove, shares: NDArray) -> BarList:
    """List the move that was played, and then the likeliest others."""
    likeliest = np.argsort(-shares, kind="stable")[:_MOST_BARS].tolist()
    others = [cell for cell in likeliest if cell != move.cell and shares[cell] >= 0.01]
    bars = []
    for cell in [move.cell, *others]:
        share = float(shares[cell])
        bars.append(Bar(move.board.cell_name(cell), share, percent(share), cell == move.cell))
    return BarList(bars)
