"""The Course tab, as a student uses it."""

from pathlib import Path

import pytest

from tests.course import test_function_checks, test_loss_answers
from tttac.course.checks.verdict import Finding, Verdict
from tttac.course.exercises import EXERCISES
from tttac.course.folder import CourseFolder
from tttac.course.training import ExerciseRun, compared_with, training_settings
from tttac.training.choosing import choose_settings
from tttac.ui.course.checker import CheckBegan, CheckedFile, CheckEnded, Checker
from tttac.ui.course.training import Curves, compared_run

WRONG_RETURNS = """\
def discounted_returns(rewards, dones, gamma):
    for t in reversed(range(len(rewards) - 1)):
        rewards[t] += gamma * rewards[t + 1]
    return rewards
"""


@pytest.fixture
def work():
    CourseFolder("work").write_missing()
    return Path("work").absolute()


@pytest.fixture
def no_checker(monkeypatch):
    """Starting its process takes seconds, so most tests give the tab their verdicts themselves."""
    monkeypatch.setattr(Checker, "start", lambda self: None)


def save(work, name, text=None):
    exercise = EXERCISES[name]
    file = work / exercise.file_name
    file.write_text(exercise.reference if text is None else text, "utf-8")
    return file


async def give(ui, name, verdict, text="pass\n", file=None):
    await ui.until(lambda: ui.app.tab == "course")
    exercise = EXERCISES[name]
    answer = CheckedFile(file or Path(exercise.file_name), text, verdict)
    ui.pane("course").post_message(CheckBegan(exercise, was_saved=True))
    ui.pane("course").post_message(CheckEnded(exercise, answer))
    await ui.until(lambda: ui.pane("course").answers.get(exercise) is answer)
    await ui.pilot.pause()


def squeezed(text):
    """Without spaces and borders, so that the wrapping of lines does not matter."""
    return "".join(text.replace("│", "").split())


async def test_each_save_is_checked_and_no_work_is_overwritten(launch, work):
    save(work, "network")
    save(work, "masking")
    returns = save(work, "returns", WRONG_RETURNS)
    async with launch(course=str(work)) as ui:
        await ui.sees("2 of 13 done", "3. The return", "Multiply G[t+1] by (1 - dones[t])")

        save(work, "returns", "while True: pass")
        await ui.sees("Checking…")
        (work / "new").write_text(EXERCISES["returns"].reference, "utf-8")
        (work / "new").replace(returns)  # Many editors save in this way.
        await ui.sees("3 of 13 done", "Enter for exercise 4")
        await ui.press("enter")
        await ui.sees("4. REINFORCE", "Not begun")

        save(work, "gae", "def gae(:")
        await ui.sees("10. GAE", "10_gae.py, line 1")
        (work / "10_gae.py").unlink()
        await ui.sees("10_gae.py is gone")
        await ui.press("r")
        await ui.sees("Not begun")
    assert (work / "10_gae.py").read_text("utf-8") == EXERCISES["gae"].starter
    assert returns.read_text("utf-8") == EXERCISES["returns"].reference


async def test_an_answer_trains_beside_the_previous_one(launch, work, monkeypatch):
    def short_run(exercise, file):
        return ExerciseRun(training_settings(exercise, file).settings, games=512)

    monkeypatch.setattr("tttac.ui.course.training.training_settings", short_run)
    wrong = EXERCISES["baseline"].reference.replace("advantage.detach()", "advantage")
    save(work, "baseline", wrong)
    async with launch(course=str(work), board="4x4") as ui:
        await ui.sees("1. A network", "Not begun")
        await ui.press("c")
        await ui.sees("must be complete")
        await ui.press(*["right"] * 4)
        await ui.sees("Not right yet")
        await ui.press("c")
        await ui.sees("baseline (yours)", "reinforce (reference)", "has ended")
        train = ui.pane("train")
        await ui.until(lambda: train.reference.history is not None)
        assert train.reference.history.latest["optimal"] > 4000
        assert train.snapshot.counters.games == 512
        assert train.snapshot.settings.aids_in_use() == []
        assert train.snapshot.settings.code.name == "05_baseline.py"
        await ui.press("w")
        await ui.sees("5. REINFORCE with a baseline")


async def test_a_loop_trains_pauses_and_is_saved(launch, work, no_checker, monkeypatch):
    import tttac

    asked = []

    def train(self, exercise, file):
        asked.append((exercise.name, file))
        raise tttac.UserError("it broke")

    monkeypatch.setattr(CourseFolder, "train", train)
    async with launch(course=str(work)) as ui:
        previous = save(work, "actor_critic")
        await give(ui, "actor_critic", Verdict([]), file=previous)
        await give(ui, "loop", Verdict([]), file=save(work, "loop"))
        await ui.press("c")
        await ui.sees("loop (yours)", "Strength, exact", "it broke")
        await ui.until(lambda: ui.pane("train").snapshot.counters.updates > 0)
        await ui.press("space", "s")
        await ui.type("mine")
        await ui.sees("paused", "Saved")
    assert asked == [("actor_critic", previous)]
    assert tttac.load("mine").checkpoint.counters.updates > 0


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))
def test_the_train_tab_is_given_the_settings_of_the_exercise(work, exercise):
    file = save(work, exercise.name)
    run = compared_run(exercise, {exercise: CheckedFile(file, "", Verdict([]))}, Curves(None))
    expected = choose_settings(training_settings(exercise, file).settings)
    assert choose_settings(run.choices).formatted() == expected.formatted()
    assert run.reference_label.endswith("(reference)")


def test_what_each_exercise_is_compared_with():
    names = {name: compared_with(exercise).name for name, exercise in EXERCISES.items()}
    assert (names["network"], names["masking"], names["ppo"]) == (
        "network",
        "network",
        "q_learning",
    )
    assert names["loop"] == names["n_step"] == "actor_critic"


async def test_hints_come_one_at_a_time(launch, work, no_checker):
    hints = [squeezed(hint) for hint in EXERCISES["network"].hints]
    async with launch(course=str(work)) as ui:
        await ui.sees("loading PyTorch")
        for expected in ([], hints[:1], hints[1:2], hints[2:], []):
            assert [hint for hint in hints if hint in squeezed(ui.text)] == expected
            await ui.press("h")
            await ui.pilot.pause()


async def test_the_fix_for_every_wrong_answer_fits_80_by_24(launch, work, no_checker):
    verdicts = []
    for source, is_right, _ in (answer.values for answer in test_function_checks.answers()):
        if not is_right:
            verdicts.append(test_function_checks.verdict_on(source))
    for exercise, label, code in (answer.values for answer in test_loss_answers.ANSWERS):
        if label != "ok":
            verdicts.append(test_loss_answers.check(code, exercise))
    faults = [fault for verdict in verdicts for fault in verdict.faults]
    assert len(faults) > 200
    longest = [
        max(faults, key=lambda fault: len(fault.message.partition("\n")[0])),
        max(faults, key=lambda fault: len(fault.message)),
        max(faults, key=lambda fault: len(Verdict([fault]).text(92).splitlines())),
    ]
    async with launch(course=str(work)) as ui:
        await give(ui, "loop", Verdict(longest))
        await ui.press("h", "h", "h")  # the longest hint
        for fault in longest:
            await give(ui, "loop", Verdict([fault]))
            assert squeezed(fault.message) in squeezed(ui.text)
            assert squeezed(EXERCISES["loop"].hints[2]) in squeezed(ui.text)


async def test_no_line_of_an_exercise_is_wrapped_at_80_columns(launch, work, no_checker):
    async with launch(course=str(work)) as ui:
        await ui.sees("1. A network")
        width = ui.pane("course-page").scrollable_content_region.width
    for exercise in EXERCISES.values():
        assert max(map(len, exercise.starter.split('"""')[1].splitlines())) <= width, exercise.name


@pytest.mark.parametrize(("size", "offset"), [((80, 24), (23, 0)), ((120, 36), (10, 5))])
async def test_a_click_chooses_an_exercise(launch, work, no_checker, size, offset):
    async with launch(size, course=str(work)) as ui:
        await ui.sees("1. A network")
        await ui.pilot.click("ExerciseList", offset=offset)
        await ui.sees("3. The return")


async def test_a_students_text_stays_text(launch, work, no_checker):
    text = "a[/x]b [bold]\x1b[2J"
    verdict = Verdict([Finding("runs", False, text)])
    async with launch((160, 48), course=str(work)) as ui:
        await give(ui, "network", verdict, f"# {text}", Path("[red]01_network.py"))
        assert ui.text.count("a[/x]b [bold]�[2J") == 2
        assert "[red]01_network.py" in ui.text
        await ui.press("i")
        await ui.sees("every check", "a[/x]b [bold]�[2J")


async def test_there_is_no_course_tab_without_a_folder(launch):
    async with launch() as ui:
        await ui.press("w")
        assert ui.app.tab == "play"
        assert "Course" not in ui.text
