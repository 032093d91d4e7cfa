"""Real processes, signals, terminals and files."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import psutil
import pytest

import tttac
from tests.helpers import TTTAC, cli, needs_posix
from tttac.storage.autosaves import list_autosaves

LEAVE_SCREEN = "\x1b[?1049l"


def on_a_terminal(*arguments):
    return pexpect.spawn(
        TTTAC[0],
        [*TTTAC[1:], *arguments],
        encoding="utf-8",
        timeout=60,
        env=os.environ | {"TERM": "xterm-256color"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # nohup's would be kept
    )


def training(*options):
    """`tttac train`, once it has played some games."""
    process = on_a_terminal("train", "long", "--seconds", "1000", *options)
    process.expect(r"[1-9][\d,]* games")
    return process, psutil.Process(process.pid).children(recursive=True)


def assert_all_end(processes):
    alive = psutil.wait_procs(processes, timeout=3)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@needs_posix
@pytest.mark.parametrize(
    ("how", "method"), [("ctrl+c", "a2c"), ("sigterm", "a3c"), ("hang-up", "a2c")]
)
def test_train_saves_when_it_is_stopped(how, method):
    process, children = training("--method", method)
    if how == "hang-up":
        process.ptyproc.fileobj.close()
    else:
        process.sendintr() if how == "ctrl+c" else os.killpg(process.pid, signal.SIGTERM)
        assert "stopped early" in process.read()
    assert process.wait() > 128
    assert tttac.load("long").checkpoint.counters.games > 0
    assert_all_end(children)


@needs_posix
def test_a_killed_parent_leaves_its_autosave_and_no_worker(home):
    process, children = training("--method", "a3c")
    while not (home / "profiles" / "long.safetensors").exists():
        process.expect("games")
    process.kill(signal.SIGKILL)
    process.wait()
    assert len(children) >= 2
    assert_all_end(children)
    games = tttac.load("long").checkpoint.counters.games
    assert tttac.train("long", resume=True, games=games + 1, workers=1).games > games > 0


@needs_posix
@pytest.mark.parametrize("how", ["sigterm", "hang-up", "kill -9"])
def test_compare_keeps_its_finished_trials(how, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    process = on_a_terminal(
        "compare", "a2c", "--seeds", "200", "--games", "99000", "--csv", "t.csv"
    )
    shown = int(process.expect(r"([1-9]\d*) runs done") or process.match[1])
    children = psutil.Process(process.pid).children(recursive=True)
    if how == "sigterm":
        os.killpg(process.pid, signal.SIGTERM)
        said = process.read()
    else:
        process.ptyproc.fileobj.close() if how == "hang-up" else process.kill(signal.SIGKILL)
    process.wait()
    assert_all_end(children)
    seeds = {row["seed"] for row in csv.DictReader(Path("t.csv").read_text().splitlines())}
    assert shown <= len(seeds) < 200
    if how == "sigterm":
        assert f"Medians of {len(seeds)} seed" in said
        assert process.exitstatus == 128 + signal.SIGTERM


@pytest.mark.parametrize("saves", [1, 2, 5, 13])
def test_a_kill_in_the_middle_of_saving_leaves_a_whole_profile(saves, young):
    young.save("busy")
    loop = "import tttac\nagent = tttac.load('busy')\n"
    loop += "while True: print(flush=True); agent.save('busy', overwrite=True)"
    with subprocess.Popen([sys.executable, "-c", loop], stdout=subprocess.PIPE) as process:
        process.stdout.read(saves)
        process.kill()
    assert tttac.load("busy").analyze("X........") == young.analyze("X........")
    young.save("busy", overwrite=True)  # its lock died with it


@needs_posix
def test_a_full_disk_is_a_clear_error_and_keeps_the_old_profile(young):
    import resource

    path = young.save("kept")
    before = path.read_bytes()
    done = cli(
        "train",
        "kept",
        "--overwrite",
        "--games",
        "1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)),
    )
    assert (done.returncode, done.stderr.count("\n"), "cannot write" in done.stderr) == (1, 1, True)
    assert path.read_bytes() == before


@needs_posix
@pytest.mark.parametrize("how", ["q", "\x03", "sigterm", "hang-up"])
def test_the_app_saves_and_restores_the_terminal(how):
    app = on_a_terminal()
    app.expect("Your move")
    app.send("t")
    app.expect("update 1")
    if how == "hang-up":
        app.ptyproc.fileobj.close()
    else:
        app.kill(signal.SIGTERM) if how == "sigterm" else app.send(how)
        app.expect_exact(LEAVE_SCREEN)
        assert "Traceback" not in app.read()
    assert_all_end([psutil.Process(app.pid)])
    assert list_autosaves().profiles[0].games > 0
