"""Overwriting a file changes its contents and nothing else."""

import stat
import sys
from pathlib import Path

import pytest

import tttac
from tttac.storage.files import write_atomically
from tttac.support.errors import UserError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and symlinks")


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_file_keeps_its_mode(mode):
    path = Path("grades.csv")
    path.write_text("old")
    path.chmod(mode)
    write_atomically(path, b"new")
    assert (path.read_text(), mode_of(path)) == ("new", mode)


def test_a_new_file_gets_the_usual_mode():
    Path("usual").touch()
    write_atomically(Path("new"), b"")
    assert mode_of("new") == mode_of("usual")


@pytest.mark.parametrize("exists", [True, False])
def test_a_symlink_is_written_through(exists):
    target = Path("shared/grades.csv")
    target.parent.mkdir()
    if exists:
        target.write_text("old")
    link = Path("link.csv")
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert list(target.parent.iterdir()) == [target]


def test_a_symlink_to_itself_is_an_error_and_stays():
    link = Path("loop.csv")
    link.symlink_to(link)
    with pytest.raises(UserError, match="cannot write"):
        write_atomically(link, b"new")
    assert link.is_symlink()


def test_training_over_a_linked_profile_and_log_keeps_the_links_and_modes(young):
    profile = young.save("mine")
    profile.rename("real.safetensors")
    Path("real.csv").write_text("old")
    links = {profile: Path("real.safetensors"), Path("k.csv"): Path("real.csv")}
    for link, target in links.items():
        target.chmod(0o600)
        link.symlink_to(target.absolute())
    trained = tttac.train("mine", overwrite=True, games=1, log="k.csv")
    for link, target in links.items():
        assert link.is_symlink()
        assert mode_of(target) == 0o600
    assert tttac.load("real.safetensors").checkpoint.counters.games == trained.games
    assert Path("real.csv").read_text().startswith("updates,")
