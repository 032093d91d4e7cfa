"""The games played in the app: one SGF file each, in one folder."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tttac.game.record import Game
from tttac.storage.files import explained, home, locked, write_atomically


def folder() -> Path:
    return home() / "games"


def game_files() -> list[Path]:
    """The game that was played last comes first."""
    with explained("read", folder()), suppress(FileNotFoundError):
        files = [entry for entry in os.scandir(folder()) if entry.name.endswith(".sgf")]
        files.sort(key=lambda entry: (entry.stat().st_mtime_ns, entry.name), reverse=True)
        return [Path(entry) for entry in files if entry.is_file()]
    return []


def write_game(path: Path, game: Game) -> bytes:
    from tttac.game.formats.sgf import write_sgf

    data = write_sgf(game).encode()
    write_atomically(path, data)
    return data


@dataclass
class GameFile:
    """Where one game is kept, and what this app last saw there."""

    path: Path | None = None
    data: bytes = b""
    kept: tuple[int, ...] | None = None  # the moves that the file holds
    finished: bool = False

    @classmethod
    def open(cls, path: Path) -> tuple["GameFile", Game]:
        from tttac.game.formats.reading import read_game

        with explained("read", path):
            data = path.read_bytes()
        game = read_game(data.decode(errors="replace"))
        return cls(path, data, tuple(game.record.moves), game.record.over), game

    def keep(self, game: Game) -> None:
        """Write the game. A file that is finished, or that another app changed, is not replaced."""
        moves = tuple(game.record.moves)
        if moves == self.kept:
            return
        refusal = "cannot keep the game: another tttac is holding the folder"
        with locked(folder() / "games", refusal, wait=1):
            if self.path is None or self.finished or self._changed_by_another(self.path):
                name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}.sgf"
                self.path = folder() / name
                self.data = b""
                self.finished = False
            self.data = write_game(self.path, game)
            self.kept = moves
            self.finished = game.record.over

    def _changed_by_another(self, path: Path) -> bool:
        with explained("read", path), suppress(FileNotFoundError):
            return path.read_bytes() != self.data
        return False
