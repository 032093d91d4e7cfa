import csv
import json
import random
import shutil
import sys
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pytest

import tttac
from tests.helpers import cli
from tttac.evaluation.tournament import ratings as ranking
from tttac.evaluation.tournament.ratings import ratings
from tttac.game.board import CLASSIC
from tttac.storage.files import BUNDLED
from tttac.support.errors import UserError

ANY_CELL = "def policy(p): return [1] * (len(p) - p.count('/'))\n"


def hand_in(path, network="3x3-hard"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(BUNDLED / f"{network}.safetensors", path)


def names(entries):
    return [entry.name for entry in entries]


@pytest.mark.parametrize("opening", [0, 2])
def test_the_cross_table_is_what_each_match_gives(opening):
    result = tttac.tournament(["random", "medium", "minimax", "lines"], opening=opening)
    order = names(result.agents)
    matches = [[tttac.load(a).match(b, opening=opening).score for b in order] for a in order]
    assert result.exact
    assert result.scores == pytest.approx(np.array(matches), abs=1e-6)
    assert (order[0], order[-1]) == ("minimax", "random")
    assert result.agents[0].score == pytest.approx(result.scores[0, 1:].mean())
    assert result.agents[0].strength["optimal"] == 4520


def test_ratings_recover_the_strengths_behind_a_table_and_survive_a_sweep():
    true = np.array([1700, 1550, 1450, 1300])
    assert ratings(1 / (1 + 10 ** ((true - true[:, None]) / 400))) == pytest.approx(true, abs=15)
    swept = ratings(np.triu(np.ones((60, 60))) - np.eye(60) / 2)
    assert (np.diff(swept) < 0).all()


def test_a_folder_of_hand_ins_is_graded_whatever_else_is_in_it():
    hand_in("class/ann.safetensors")
    hand_in("class/Bob Ng/agent.SAFETENSORS", "3x3-easy")
    hand_in("class/=cmd().safetensors", "3x3-easy")
    hand_in("class/large.safetensors", "k4-hard")
    hand_in("class/__MACOSX/._ann.safetensors")
    # This control character begins an escape sequence, and Windows allows it in a name.
    Path("class/torn\x9b.safetensors").write_bytes(b"junk")
    Path("class/essay.pdf").touch()
    for name in ("mark", "numpy", "sitecustomize"):
        Path(f"class/{name}.py").write_text(f"open('mark', 'w')\n{ANY_CELL}")
    done = cli("tournament", "class", "class/ann.safetensors", "--json", "--csv", "grades.csv")
    found = json.loads(done.stdout)
    assert [agent["name"] for agent in found["agents"]] == ["ann", "=cmd()", "Bob Ng/agent"]
    errors = {failure["name"]: failure["error"] for failure in found["failed"]}
    assert "not 3x3" in errors["large"]
    assert "damaged" in errors["'torn\\x9b'"]
    assert "never run" in errors["mark.py"]
    assert (found["ignored"], done.returncode, Path("mark").exists()) == (["essay.pdf"], 0, False)
    rows = list(csv.reader(Path("grades.csv").read_text().splitlines()))
    assert len(rows) == 1 + 3 + len(errors)
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    readable = cli("tournament", "class").stdout
    assert "\x9b" not in readable
    assert "3 graded on 3x3" in readable


def test_files_that_hang_die_or_crash_cost_only_themselves():
    sources = {
        "first.py": ANY_CELL,
        "stuck.py": "def policy(p):\n while True: pass",
        "dies.py": "import os\nos._exit(7)",
        "crashes.py": "def policy(p):\n return [1 / ('XXO' not in p)] * 9",
        "last.py": ANY_CELL,
    }
    for name, source in sources.items():
        Path(name).write_text(source)
    result = tttac.tournament(list(sources), timeout=2)
    assert [(agent.name, agent.score) for agent in result.agents] == [
        ("first.py", 0.5),
        ("last.py", 0.5),
    ]
    errors = dict(result.failed)
    assert errors["stuck.py"].startswith("stuck")
    assert "exit code 7" in errors["dies.py"]
    assert errors["crashes.py"].startswith("crashes.py, line 2: ZeroDivisionError")


def test_on_a_larger_board_the_one_that_fails_in_a_match_is_the_one_dropped():
    def tires(position):
        return [1] * 25 if position.count("X") < 4 else None

    shares = []
    result = tttac.tournament(
        ["random", tires, "lines"], "5x5:4", games=20, progress=lambda x, _: shares.append(x)
    )
    assert (names(result.agents), names(result.failed)) == (["lines", "random"], ["tires()"])
    assert result.agents[0].margin == pytest.approx(result.margins[0, 1]) != 0
    assert result.scores + result.scores.T == pytest.approx(np.ones((2, 2)))
    assert 0 <= min(shares) < 0.5 < max(shares) <= 1


def test_an_entry_that_throws_its_own_dice_is_pointed_out():
    dice = random.Random(0)
    result = tttac.tournament([lambda _: [dice.random() for _ in range(9)], "hard"])
    assert (result.unsteady, result.board) == (["<lambda>()"], CLASSIC)
    assert not result.exact


def test_files_of_one_name_are_told_apart():
    hand_in("ann/agent.safetensors")
    hand_in("bob/agent.safetensors")
    assert names(tttac.tournament(["ann", "bob"]).agents) == ["ann/agent", "bob/agent"]


def test_it_can_be_cancelled():
    notes = []
    with pytest.raises(CancelledError):
        tttac.tournament(
            ["lines", "random"],
            "9x9",
            progress=lambda _, note: notes.append(note),
            cancelled=lambda: "lines v random" in notes,
        )


def test_nothing_to_grade_or_too_much_is_refused(tmp_path):
    with pytest.raises(UserError, match="no entries"):
        tttac.tournament(tmp_path)
    with pytest.raises(UserError, match="at most 500"):
        tttac.tournament([f"nobody{number}" for number in range(501)])
    assert names(tttac.tournament("nobody", "5x5").failed) == ["nobody"]


def write(files):
    for name, source in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(source)
    return list(files)


def test_no_file_changes_the_result_of_another():
    uses_helper = "def policy(p):\n import helper\n return helper.W"
    write({"ann/helper.py": "W = [1,2,1,2,1,2,1,2,1]", "bob/helper.py": "W = [2,1,2,1,3,1,2,1,2]"})
    entries = write(
        {
            "aaron/agent.py": f"import math, os\nmath.pi = 0\nos.chdir('ann')\n{ANY_CELL}",
            "ann/agent.py": uses_helper,
            "bob/agent.py": f"import math\nassert math.pi\nopen('bob/helper.py')\n{uses_helper}",
            "carl/agent.py": uses_helper,
            "dora/agent.py": "def policy(p): raise KeyboardInterrupt",
        }
    )
    result = tttac.tournament(entries)
    optimal = {agent.name: agent.strength["optimal"] for agent in result.agents}
    assert (optimal["ann/agent.py"], optimal["bob/agent.py"]) == (1687, 2630)
    errors = dict(result.failed)
    assert "No module named 'helper'" in errors["carl/agent.py"]
    assert errors["dora/agent.py"].startswith("agent.py, line 1: KeyboardInterrupt")


def test_a_played_match_is_the_same_in_any_company_and_order():
    write({"dice.py": "import random\ndef policy(p): return [random.random() for _ in range(16)]"})

    def score(entries):
        result = tttac.tournament(entries, "4x4:3", games=40)
        order = names(result.agents)
        return result.scores[order.index("dice.py"), order.index("random")]

    assert score(["dice.py", "random"]) == score(["random", "lines", "dice.py"])


def test_the_board_is_the_one_that_most_entries_are_for():
    write({"aaron.py": "BOARD = '4x4'\ndef policy(p): return [1] * 16", "any.py": ANY_CELL})
    declared = write({f"{name}.py": f"BOARD = '3x3'\n{ANY_CELL}" for name in "bc"})
    undeclared = write({f"{name}.py": "def policy(p): return [1] * 9" for name in "de"})
    for others in (declared, undeclared):
        result = tttac.tournament(["aaron.py", *others])
        assert (result.board, names(result.failed)) == (CLASSIC, ["aaron.py"])
    write({"wide.py": f"BOARD = '3x4'\n{ANY_CELL}"})
    result = tttac.tournament(["any.py", "wide.py"])
    assert (result.board.cells, result.failed) == (12, [])


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights")
def test_linked_folders_and_names_with_underscores_are_graded():
    hand_in("elsewhere/agent.safetensors")
    hand_in("class/__bob/agent.safetensors")
    hand_in("class/__pycache__/agent.safetensors")
    Path("class/ann").symlink_to(Path("elsewhere").absolute())
    Path("elsewhere/loop").symlink_to(Path("class").absolute())
    Path("class/__bob/up").symlink_to(Path.cwd())
    assert names(tttac.tournament("class").agents) == ["__bob/agent", "ann/agent"]


def test_blocks_of_opponents_give_the_same_table(monkeypatch):
    entries = ["random", "medium", "minimax", "lines", "easy"]
    whole = tttac.tournament(entries).scores
    monkeypatch.setattr(ranking, "_NUMBERS_AT_ONCE", 40_000)
    assert tttac.tournament(entries).scores == pytest.approx(whole)


def test_too_little_memory_is_named_and_the_strengths_are_kept(monkeypatch):
    def out_of_memory(*_, **__):
        raise MemoryError

    monkeypatch.setattr(ranking, "_probs_by_ply", out_of_memory)
    result = tttac.tournament(["minimax", "random"])
    first, _ = csv.DictReader(result.to_csv().splitlines())
    assert (first["name"], first["optimal"]) == ("minimax", "4520")
    assert "too little free memory" in first["error"]
