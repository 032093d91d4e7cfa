"""What the user can do in a review. None of it changes the moves of the game."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.message import Message

from tttac.evaluation.review.verdicts import MoveJudgement, Review, is_good_enough
from tttac.ui import keys
from tttac.ui.play import predictions
from tttac.ui.play.game_store import as_game
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.review.exploration import Exploration, Puzzle

if TYPE_CHECKING:
    from tttac.ui.play.controller import GameController


@dataclass
class ReviewFinished(Message):
    """The review will not change any more, and should be saved."""

    game: LiveGame
    review: Review


class Explorer:
    def __init__(self, controller: "GameController") -> None:
        self._controller = controller
        self._puzzles_are_wanted = False  # They were asked for before the review had finished.

    @property
    def _game(self) -> LiveGame:
        return self._controller.game

    @property
    def _exploration(self) -> Exploration:
        exploration = self._controller.state.exploration
        assert exploration is not None
        return exploration

    def _update(self, **changes: Any) -> None:
        self._controller.update_state(exploration=replace(self._exploration, **changes))

    def open(self) -> None:
        """Review the game, unless its review is open already."""
        game = self._game
        if self._controller.state.exploration or not game.moves:
            return
        self._puzzles_are_wanted = False
        self._controller.update_state(exploration=Exploration(), cursor=None)
        work = partial(predictions.review_game, game.shown_agent, as_game(game).record, game.path)
        self._controller.in_background(
            "review",
            work,
            self._finish_review,
            progress=lambda review: self._update(review=review),
        )

    def _finish_review(self, review: Review) -> None:
        self._update(review=review)
        self._controller.post_message(ReviewFinished(self._game, review))
        if self._puzzles_are_wanted:
            self.next_puzzle()

    def close(self) -> None:
        """Leave the review, so that the next move is a move of the game."""
        controller = self._controller
        if controller.state.exploration:
            controller.cancel_job("review")
            controller.cancel_job("judge")
            cursor = controller.state.cursor
            if cursor is None and not keys.plays_by_digits(self._game.board):
                cursor = self._cell_of_interest()
            controller.update_state(exploration=None, showing_refutation=False, cursor=cursor)

    def show_cursor(self) -> None:
        self._controller.update_state(cursor=self._cell_of_interest(), message="")

    def _cell_of_interest(self) -> int:
        state = self._controller.state
        record = state.shown.record
        if state.starred_cell is not None:
            return state.starred_cell
        return record.moves[record.ply - 1] if record.ply else keys.centre(record.board)

    # Going to a move

    def go_to(self, ply: int) -> None:
        """Show a position of the game itself."""
        self._puzzles_are_wanted = False
        self._game.record.go_to(ply)
        self._controller.update_state(cursor=None)
        self._show_position(variation=None, puzzle=None)

    def go_along(self, ply: int) -> None:
        """Show a position of the variation, or of the game if the variation begins later."""
        variation = self._exploration.variation
        if variation and ply > self._game.record.ply and not self._exploration.puzzle:
            variation.record.go_to(ply)
            self._show_position()
        else:
            self.go_to(ply)

    def _show_position(self, **changes: Any) -> None:
        self._update(**changes)
        self._controller.update_state(message="", showing_refutation=True)
        self._controller.start_turn()

    def jump_to_mistake(self) -> None:
        """From the end of the game, go to the turning point. Otherwise, go to the next mistake."""
        state = self._controller.state
        review = state.review
        if review is None:
            return
        plies = [ply for ply, verdict in enumerate(review.verdicts) if verdict.mistake]
        later_plies = [ply for ply in plies if ply >= self._game.record.ply]
        if state.is_at_end_of_game and review.turning_point is not None and not state.mistake:
            self.go_to(review.turning_point + 1)
        elif plies:
            self.go_to((later_plies or plies)[0] + 1)
        else:
            self._controller.say("No mistake has been found.")

    # Variations

    def play(self, cell: int) -> None:
        """Try a move. The starred move is played in place of the mistake that is on the board."""
        state = self._controller.state
        record = state.shown.record
        puzzle = self._exploration.puzzle
        if record.over or (puzzle and puzzle.solved):
            return
        if record.position[cell]:
            self._controller.say("That cell is taken.")
            return
        if puzzle:
            if cell in state.crossed_cells:
                self._controller.say("Try a move that has no ✗.")
            elif not self._exploration.variation:  # Otherwise, an attempt is still being judged.
                self._extend_variation(cell)
        elif cell == state.starred_cell:
            self._game.record.go_to(record.ply - 1)
            self._extend_variation(cell)
        elif record.moves[record.ply : record.ply + 1] == [cell]:
            record.go_to(record.ply + 1)
            self._show_position()
        else:
            self._extend_variation(cell)

    def _extend_variation(self, cell: int) -> None:
        variation = self._exploration.variation or self._game.branch()
        variation.play(cell)
        self._show_position(variation=variation)
        self._judge_variation()

    def _judge_variation(self) -> None:
        """Judge the moves that have no judgement yet, beginning with the latest."""
        exploration = self._exploration
        if exploration.variation is None:
            return
        record = exploration.variation.record
        for ply in reversed(range(self._game.record.ply, len(record.moves))):
            moves = tuple(record.moves[: ply + 1])
            if moves not in exploration.judgements:
                position = record.positions[ply]
                work = partial(predictions.judge_variation, record.board, position, moves[-1])
                self._controller.in_background("judge", work, partial(self._add_judgement, moves))
                return
        if exploration.puzzle:
            self._mark_attempt(exploration.puzzle, exploration.judgements[tuple(record.moves)])

    def _add_judgement(self, moves: tuple[int, ...], judgement: MoveJudgement) -> None:
        if self._was_advised(moves) and not judgement.blunder:
            # Two searches may differ a little, but the move that the review advised stays the best.
            judgement = judgement._replace(
                best=judgement.cell, best_value=judgement.value, mistake=False
            )
        self._update(judgements={**self._exploration.judgements, moves: judgement})
        self._judge_variation()

    def _was_advised(self, moves: tuple[int, ...]) -> bool:
        """Whether these are moves of the game, and then the review's best move."""
        review = self._exploration.review
        ply = len(moves) - 1
        if review is None or ply >= len(review.verdicts):
            return False
        return moves == (*self._game.record.moves[:ply], review.verdicts[ply].best)

    # Puzzles

    def next_puzzle(self) -> None:
        """Set the first of the user's mistakes as a puzzle, or the next one."""
        state = self._controller.state
        puzzle = self._exploration.puzzle
        if state.review is None or state.review.progress < 1:
            self._puzzles_are_wanted = True
            self._controller.say("The puzzles begin when the review has finished.")
        elif puzzle is None:
            self._set_first_puzzle(tuple(state.own_mistakes))
        elif puzzle.is_last:
            self.go_to(len(self._game.moves))
            self._controller.say(f"You solved {puzzle.score} of {len(puzzle.plies)}.")
        else:
            self._set_puzzle(Puzzle(puzzle.plies, puzzle.number + 1, score=puzzle.score))

    def _set_first_puzzle(self, plies: tuple[int, ...]) -> None:
        """Begin with the mistake that is on the board, if there is one."""
        if not plies:
            self._controller.say("There is no mistake to try again.")
            return
        last_ply = self._game.record.ply - 1
        first = plies.index(last_ply) if last_ply in plies else 0
        self._set_puzzle(Puzzle(plies[first:] + plies[:first]))

    def _set_puzzle(self, puzzle: Puzzle) -> None:
        self._puzzles_are_wanted = False
        self._game.record.go_to(puzzle.ply)
        # The cursor begins on the mistake, where it says nothing about the answer.
        mistake = self._game.record.moves[puzzle.ply]
        cursor = None if keys.plays_by_digits(self._game.board) else mistake
        self._controller.update_state(cursor=cursor)
        self._show_position(variation=None, puzzle=puzzle)

    def _mark_attempt(self, puzzle: Puzzle, attempt: MoveJudgement) -> None:
        """Accept a move that is good enough, and take any other back."""
        review = self._exploration.review
        assert review is not None
        if puzzle.solved:
            return
        if is_good_enough(attempt, review.verdicts[puzzle.ply]):
            score = puzzle.score if puzzle.answer_shown else puzzle.score + 1
            self._update(puzzle=replace(puzzle, solved=True, score=score))
            self._controller.update_state(cursor=None)
        else:
            rejected = (*puzzle.rejected, attempt.cell)
            self._show_position(variation=None, puzzle=replace(puzzle, rejected=rejected))

    def show_answer(self) -> None:
        puzzle = self._exploration.puzzle
        if puzzle and not puzzle.solved:
            self._update(puzzle=replace(puzzle, answer_shown=True))
