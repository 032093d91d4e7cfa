"""What all the tabs share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from tttac.evaluation.agents import Agent, load_stored
from tttac.game.board import Board
from tttac.storage.preferences import Preferences, update_preferences
from tttac.support.errors import UserError
from tttac.ui.jobs import finish_before_quitting


@dataclass
class Shared:
    board: Board
    opponent: Agent
    device: str
    preferences: Preferences
    code: str | None = None
    """The file of `tttac --code FILE`, as typed, for the Train tab to open."""
    course: str | None = None
    """The folder of `tttac course FOLDER`. Without one, there is no Course tab."""
    opponent_was_named: bool = False
    trainee: Callable[[], Agent | None] = lambda: None
    """The agent in the Train tab, as it is now."""
    unsaved: UserError | None = None
    """Why the last save failed, if it did. It is printed when the app has closed."""
    complain: Callable[[UserError], object] = lambda error: None
    """Shows an error, from any thread."""
    _errors_shown: set[str] = field(default_factory=set)
    _writer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))

    def opponent_on(self, board: Board) -> Agent:
        """The opponent if it can play there, or else the default one. It may run a user's code."""
        try:
            return self.opponent.on(board)
        except UserError:
            return load_stored(Preferences.opponent, board)

    def write(self, change_files: Callable[[], object]) -> None:
        """Write files on another thread. Writes happen in the order in which they are asked for."""

        def attempt() -> None:
            try:
                change_files()
            except UserError as error:
                if str(error) not in self._errors_shown:  # A full disk fails at every move.
                    self._errors_shown.add(str(error))
                    self.complain(error)

        with suppress(RuntimeError):  # the app has quit
            finish_before_quitting(self._writer.submit(attempt))

    def close(self) -> None:
        """Let the thread that writes end, once it has finished."""
        self._writer.shutdown(wait=False)

    def remember(self, change: Callable[[Preferences], None]) -> None:
        """Change the preferences, here and on disk."""
        change(self.preferences)
        self.write(lambda: update_preferences(change))

    def prefer(self, name: str, value: object) -> None:
        if getattr(self.preferences, name) != value:
            self.remember(lambda preferences: setattr(preferences, name, value))
