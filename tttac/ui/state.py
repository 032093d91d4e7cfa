"""What all the tabs share."""

from collections.abc import Callable
from dataclasses import dataclass

from tttac.api.agents import Agent
from tttac.errors import UserError
from tttac.game.board import Board
from tttac.profiles.preferences import Preferences, update_preferences


@dataclass
class Shared:
    board: Board
    opponent: Agent
    device: str
    preferences: Preferences
    trainee: Callable[[], Agent | None] = lambda: None
    """The agent in the Train tab, as it is now."""
    unsaved: UserError | None = None
    """Why the last save failed, if it did; told once the app has closed."""

    def remember(self, change: Callable[[Preferences], None]) -> None:
        """Change the preferences, here and on disk."""
        change(self.preferences)
        update_preferences(change)

    def prefer(self, name: str, value: object) -> None:
        if getattr(self.preferences, name) != value:
            self.remember(lambda preferences: setattr(preferences, name, value))
