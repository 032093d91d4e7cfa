"""Saving a run as a profile, without putting the profile that it replaces at risk."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import move_over, temporary_names, write_atomically
from tttac.storage.format import encode
from tttac.storage.names import LONGEST
from tttac.support.signals import no_forced_stop

_SUFFIX_LENGTH = len("-new-999")


class ProfileWriter(ExitStack):
    """Writes a run's checkpoints to `path`.

    A run that replaces another is saved as the profile `NAME-new` until `finish` is called.
    """

    def __init__(self, path: Path, overwrite: bool) -> None:
        super().__init__()
        self.path = path
        self.temporary_path: Path | None = None
        self._replaces_a_profile = overwrite and path.exists()

    def write(self, checkpoint: Checkpoint) -> None:
        data = encode(checkpoint)  # This may call a user's Model, which may never return.
        with no_forced_stop():
            if not self._replaces_a_profile:
                write_atomically(self.path, data)
                return
            write_atomically(self._free_path, data, like=self.path)
            self.temporary_path = self._free_path

    @cached_property
    def _free_path(self) -> Path:
        names = temporary_names(self.path.stem[: LONGEST - _SUFFIX_LENGTH])
        free_name = next(name for name in names if store.find(name) is None)
        return self.enter_context(store.claimed(free_name))

    def finish(self) -> None:
        if self.temporary_path:
            move_over(self.temporary_path, self.path)
            self.temporary_path = None
