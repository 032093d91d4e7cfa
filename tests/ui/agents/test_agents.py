import re
from pathlib import Path

import tttac
from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.game.formats.notation import format_position
from tttac.storage import store


async def test_the_mistakes_of_any_agent_can_be_browsed(launch, young):
    young.save("young")
    mistakes = find_mistakes(young.player)
    async with launch() as app:
        await app.press("a", "i", "i")
        await app.sees(f"{len(mistakes)} distinct", "right")
        await app.press("right", "right")
        await app.sees(f"› {format_position(mistakes[2].position, young.board)}")
        await app.press("end")
        await app.sees("hard  ", "None: its likeliest move is optimal")


async def test_keys_typed_ahead_act_on_the_first_agent(launch, young):
    young.save("young")
    async with launch() as app:
        await app.burst(*"ascopy", "enter")
        await app.sees("Saved as copy")
    assert [saved.name for saved in store.list_profiles().profiles] == ["copy", "young"]


async def test_a_bad_path_is_refused_in_words(launch):
    async with launch() as app:
        await app.press("a", "f")
        await app.type("~nobody-here/agent.safetensors")
        await app.sees("~nobody-here", "cannot use the path")


async def test_a_tournament_ranks_the_profiles_and_names_the_damaged(launch, young):
    young.save("young")
    young.save("broken").write_bytes(b"junk")
    expected = tttac.tournament(["young", "easy", "medium", "hard"])
    async with launch() as app:
        await app.press("a", "n")
        await app.sees("Exact.", "Not graded: broken", "4 easy")
        for rank, agent in enumerate(expected.agents, 1):
            assert re.search(rf"{rank} {agent.name} +{agent.score:.1%}", app.text)
        await app.press("s", "enter")
        await app.sees("Wrote")
        assert Path("tournament.csv").read_text().splitlines()[1].startswith("hard,")
        await app.press("escape")
        await app.sees("Profiles")


async def test_an_agent_in_a_file_is_opened_judged_and_kept_as_a_table(launch):
    Path("first.py").write_text("def policy(position):\n    return range(9, 0, -1)\n")
    async with launch() as app:
        await app.press("a", "f")
        await app.sees("first.py")
        await app.press("enter")
        await app.sees("Opened", "Your own code")
        await app.press("s")
        await app.type("handed in")
        await app.sees("A table: a policy for every position", "% optimal")
        await app.press("c")
        await app.sees("has no network to train")
        await app.press("i", "i")
        await app.sees("distinct positions")
        await app.press("enter")
        await app.sees("O handed in")


async def test_a_runs_changes_of_settings_are_shown(launch):
    first = tttac.train("changed", games=2000, gamma=0.8)
    tttac.train("changed", resume=True, games=4000, gamma=0.5)
    async with launch() as app:
        await app.press("a")
        await app.sees(f"At update {first.updates}: gamma 0.8 → 0.5")
        await app.sees("Beatable: optimal in", "Unlike the defaults: gamma=0.5")
        assert "entropy=" not in app.text
        await app.press("i")
        await app.sees("entropy=", "gamma=0.5")


async def test_the_list_is_filtered_and_keys_act_on_the_match(launch, young):
    young.save("alpha")
    young.save("Beta")
    async with launch() as app:
        await app.burst("a", "slash", *"qzq")
        await app.sees("No agent matches")
        await app.burst("enter", "g")
        await app.sees("Choose an agent first")
        await app.burst("escape", "slash", *"bET", "enter")
        await app.until(lambda: "alpha" not in app.text)
        await app.burst("f2", *"gamma", "enter")
        await app.sees("alpha", "gamma  ")
    assert [saved.name for saved in store.list_profiles().profiles] == ["alpha", "gamma"]


async def test_managing_profiles(launch, young):
    young.save("first")
    young.save("zz broken").write_bytes(b"junk")
    async with launch() as app:
        await app.press("a")
        await app.sees("first", "% optimal", "damaged")
        await app.press("f2")
        await app.type("second")
        await app.sees("second")
        await app.press("s")
        await app.type("third")
        await app.sees("third  ")
        await app.press("delete", "enter")  # the safe answer is the default
        assert store.find("third")
        await app.press("delete", "y")
        await app.until(lambda: "third" not in app.text)
        await app.press("c")
        await app.until(lambda: app.app.tab == "train" and app.pane("train").snapshot)
        await app.until(
            lambda: app.pane("train").snapshot.counters.games >= young.checkpoint.counters.games
        )
    assert [profile.name for profile in store.list_profiles().profiles] == ["second"]


async def test_beyond_3x3_the_ladder_is_listed_and_can_be_played(launch, young):
    young.save("level3")
    async with launch(board="4x4") as app:
        await app.press("a")
        await app.sees("level1 ")
        await app.burst("slash", *"level10", "enter")
        await app.sees("A built-in level: searches")
        await app.burst("escape", "slash", *"builtin", "enter")
        await app.sees("A built-in level: sometimes overlooks")
        await app.press("g")
        await app.sees("O builtin:level3")
