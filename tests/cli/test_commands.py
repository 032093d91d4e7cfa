import csv
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch

import tttac
from tests.helpers import TTTAC, cli, cli_json, needs_posix
from tttac.cli import main
from tttac.experiments import pool
from tttac.learning.settings import SPECS, flag


@pytest.fixture
def command_line(monkeypatch, capsys):
    """Run a command in this process, which is much faster than starting another."""
    monkeypatch.setattr(main, "gc", Mock())

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tttac", *arguments])
        with pytest.raises(SystemExit) as ended:
            main.main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


def test_train_then_ask_about_it():
    trained = cli_json("train", "my agent", "--until", "perfect", "--seed", "4", "--device", "cpu")
    about = {
        "name": "my agent",
        "method": "a2c",
        "board": "3x3",
        "seed": 4,
        "device": "cpu",
        "reached": "perfect",
    }
    assert trained.items() >= about.items()
    assert min(trained["games"], trained["updates"], trained["train_seconds"]) > 0
    judged = cli_json("eval", "my agent")
    assert (judged["optimal"], judged["positions"], judged["unbeatable_as_o"]) == (4520, 4520, True)
    # Sampling may do better or worse, because an optimal move need not set the best trap.
    sampled = judged["sampled_return_vs_random_as_x"]
    assert sampled != judged["return_vs_random_as_x"]
    assert 0.9 < sampled < 191 / 192  # That is the best possible return against random.
    assert cli_json("analyze", "my agent", "XX./OO./...")["move"] == 2
    assert cli_json("eval", "my agent", "--against", "minimax", "--games", "10")["draws"] == 10
    assert (
        cli_json("profiles", "list")[0].items()
        >= {"name": "my agent", "games": trained["games"]}.items()
    )
    assert set(cli_json("estimators", "my agent", "---x-----")["returns"][0]) == {
        "steps",
        "cell",
        "mean",
        "bias",
        "variance",
    }


def test_a_missed_goal_still_saves_and_says_so(command_line):
    done = command_line("train", "short", "--until", "perfect", "--games", "1")
    assert (done.returncode, done.stderr) == (0, "tttac: did not reach perfect; saved as it is\n")
    assert tttac.load("short").checkpoint.counters.updates == 1


def test_managing_profiles(young, command_line):
    young.save("a")
    for command in (
        "copy a b",
        "rename b c",
        "export c c.safetensors",
        "delete c",
        "import c.safetensors d",
    ):
        assert command_line("profiles", *command.split()).returncode == 0
    assert [profile["name"] for profile in cli_json("profiles", "list")] == ["a", "d"]
    assert cli_json("profiles", "show", "d")["settings"]["gamma"] == "0.9"
    assert cli_json("analyze", "c.safetensors", "X........") == young.analyze("X........")._asdict()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("analyze hard XX.......", "twice"),
        ("analyze nobody .........", "unknown agent"),
        ("eval junk.safetensors", "damaged"),
        ("train taken", "already exists"),
        ("train new --resume", "no profile"),
        ("train taken --resume --method ppo", "cannot change"),
        ("train new --clip 0.3", "does not apply"),
        ("train new --seconds nan", "seconds 'nan'"),
        ("train new --opponent nobody", "training opponent"),
        ("train new --board 9x9 --until perfect", "cannot be judged"),
        ("profiles export taken junk.safetensors", "already exists"),
        ("compare a2c ppo,baseline=mean", "does not apply"),
        ("eval ~nobody-here/a.safetensors", "no home folder"),
        ("profiles export taken ~nobody-here/a", "no home folder"),
        ("eval missing/agent", "cannot read"),
        ("tournament taken --csv junk.safetensors", "already exists"),
        ("--board 2x2", "sides run"),
        ("", "needs a terminal"),
        pytest.param(
            "train new --device cuda",
            "no CUDA GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(command, cause, young, home, command_line):
    before = young.save("taken").read_bytes()
    Path("junk.safetensors").write_bytes(b"junk")
    done = command_line(*command.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr
    assert [path.read_bytes() for path in home.rglob("*.safetensors")] == [before]


@needs_posix
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval random >/dev/full", "No space left"),
        ("--help >&-", "Bad file descriptor"),
        ("analyze random - <&-", "standard input"),
    ],
)
def test_a_stream_that_fails_gets_one_line(command, cause):
    done = subprocess.run(
        f"{shlex.join(TTTAC)} {command}", shell=True, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_redirected_output_keeps_its_symbols():
    assert "γ" in cli("train", "--help").stdout
    assert "'−δ'" in cli("eval", "−δ").stderr


def test_standard_input_as_people_save_it():
    done = cli(
        "analyze", "hard", "-", "--json", stdin="\ufeffx../.../...\r\n\r\nnonsense\r\n  --- -x- ---"
    )
    assert [json.loads(line)["position"] for line in done.stdout.splitlines()] == [
        "X../.../...",
        ".../.X./...",
    ]
    assert (done.returncode, done.stderr.startswith("tttac: line 3: ")) == (1, True)


def test_analyze_answers_before_more_arrives_and_survives_a_closed_pipe():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*TTTAC, "analyze", "hard", "-", "--json"], text=True, **pipes
    ) as process:
        print("XX./OO./...", file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["move"] == 2
        process.stdout.close()
        print("X........", file=process.stdin, flush=True)
        process.stdin.close()
        assert process.stderr.read() == ""


def test_compare_gives_each_arm_and_seed_the_same_budget():
    found = cli_json(
        "compare", "A2C", "a2c gamma = 0.5", "--seeds", "2", "--games", "120000", "--csv", "out.csv"
    )
    assert [(arm["arm"], arm["seeds"]) for arm in found["arms"]] == [
        ("a2c", 2),
        ("a2c gamma=0.5", 2),
    ]
    assert found["arms"][0]["perfect"]["games"] < 120_000
    last = {
        (row["arm"], row["seed"]): int(row["games"])
        for row in csv.DictReader(Path("out.csv").read_text().splitlines())
    }
    assert len(last) == 4
    assert all(120_000 <= games < 125_120 for games in last.values())


@pytest.mark.parametrize(
    "command",
    ["--help", "--version", "train --help", "profiles list", "eval hard", "analyze hard X........"],
)
def test_only_training_imports_torch(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *TTTAC[1:], *command.split()],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stdout
    assert " torch\n" not in done.stderr


def test_the_help_has_every_setting_and_its_usual_name_with_common_ones_first(command_line):
    text = " ".join(command_line("train", "--help").stdout.split())
    for name, spec in SPECS.items():
        assert f"--{flag(name)} " in text
        if spec.usual_names:
            assert f"Usual name: {spec.usual_names[0]}." in text
    in_order = ["Common settings:", "--rate X", "--gamma X", "--momentum X", "Aids:", "--reflex"]
    assert sorted(in_order, key=text.index) == in_order


@pytest.mark.parametrize(
    ("typed", "ours"),
    [
        ("--lr 0.1", "--rate"),
        ("--learning-rate=0.1", "--rate"),
        ("--ent_coef 0", "--entropy"),
        ("--optimizer sgd", "--optimiser"),
        ("--gae-lambda 0.9", "--lambda"),
    ],
)
def test_another_librarys_name_for_a_setting_is_answered_with_ours(command_line, typed, ours, home):
    done = command_line("train", "mine", *typed.split())
    assert done.returncode == 2
    assert done.stderr.endswith(f"in tttac it is called {ours}\n")
    assert not home.exists()


def test_other_malformed_commands_keep_their_own_message(command_line):
    assert "--gamma" in command_line("train", "mine", "--gama", "1").stderr
    assert "requires an argument" in command_line("train", "mine", "--rate").stderr


def test_a_setting_that_the_loss_never_reads_is_reported(command_line, monkeypatch):
    Path("mine.py").write_text("def loss(batch, settings):\n    return batch.value.square().mean()")
    sentence = "entropy has no effect: the loss in mine.py never reads settings.entropy"
    arms = ["a2c code=mine.py batch=8 entropy=0.1", "a2c code=mine.py batch=8 entropy=0.2"]

    done = command_line("train", "a", "--code", "mine.py", "--entropy", "0.1", "--games", "1")
    assert (done.returncode, done.stderr) == (0, f"tttac: {sentence}\n")
    with pytest.warns(UserWarning, match=sentence) as warned:
        tttac.train(code="mine.py", entropy=0.1, games=1)
    assert [warning.filename for warning in warned] == [__file__]

    with ThreadPoolExecutor(1) as thread:
        with pytest.warns(UserWarning, match=sentence) as warned:
            tttac.compare(arms, seeds=1, games=1, executor=thread)
        assert [warning.filename for warning in warned] == [__file__]
        monkeypatch.setattr(pool, "on_own_cores", lambda jobs, _: pool.on_executor(jobs, thread))
        done = command_line("compare", *arms, "--seeds", "1", "--games", "1")
    assert (done.returncode, done.stderr) == (0, f"tttac: {sentence}\n")
    assert "The arms differ in these settings: entropy (0.1, 0.2)." in done.stdout


def test_shell_completion_knows_agents(young):
    young.save("mine")
    asking = {"_TTTAC_COMPLETE": "complete_bash", "COMP_WORDS": "tttac eval m", "COMP_CWORD": "2"}
    assert cli(env=os.environ | asking).stdout.split() == ["mine", "medium", "minimax"]
