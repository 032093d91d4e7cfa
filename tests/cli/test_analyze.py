import json
import subprocess

from tests.helpers import TTTAC, cli, needs_posix


def test_each_piped_board_is_answered_before_the_next_arrives():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*TTTAC, "analyze", "hard", "-", "--json"], text=True, **pipes) as child:
        for text in (
            "XO.\r\n.X.\r\n...",
            " X | O |\n---+---+---\n   | X |\n---+---+---\n   |   |",
            "125",
        ):
            print(text, file=child.stdin, flush=True)
            assert json.loads(child.stdout.readline())["position"] == "XO./.X./..."
        _, errors = child.communicate("X..\n")
    assert errors.startswith("tttac: line 10: position 'X..': it has 3 cells")


def test_a_search_is_shown_beside_the_actor_and_the_critic():
    found = json.loads(cli("analyze", "easy+50", "b2 b1", "--json").stdout)
    assert (found["value"], found["proved"], found["line"][0]) == (1, True, found["move"])
    words = cli("analyze", "easy+50", "XX./OO./...").stdout
    assert "search chooses 3 (actor" in words
    assert words.endswith("line: 3\n")


@needs_posix
def test_a_closed_standard_input_is_one_line():
    done = subprocess.run(
        ["sh", "-c", '"$@" <&-', "sh", *TTTAC, "analyze", "hard", "-"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "standard input" in done.stderr
