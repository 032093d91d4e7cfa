"""A beginner's error in Python or PyTorch gets its fix in front of it."""

from pathlib import Path

import pytest

import tttac
from tttac.course.exercises import EXERCISES


@pytest.mark.filterwarnings("ignore:Creating a tensor from a list")
@pytest.mark.parametrize(
    ("name", "right", "wrong", "fix"),
    [
        ("network", "nn.Flatten(), ", "", "Give each Linear layer"),
        ("loop", "import torch\n", "", "Add `import torch`"),
        ("loop", "torch.inf", "inf", "Write torch.inf"),
        ("reinforce", "= -(", "= −(", "Write - for −"),
        ("reinforce", "batch.entropy.mean()", "mean(batch.entropy)", "Write x.mean()"),
        ("reinforce", "return ", "", "End the function with `return`"),
        ("baseline", "advantage.square()", "(advantage ^ 2)", "Write x ** 2"),
        ("actor_critic", "settings.gamma", "gamma", "Write settings.gamma"),
        ("actor_critic", "batch.value", "td_error()", "Copy td_error into"),
        ("actor_critic", "from torch", "from 06_td_error", "A name cannot begin"),
        ("loop", "state, _ = env", "state = env", "Write state, info"),
        ("loop", "model(next_state)[1]", "model(next_state)", "Unpack the pair"),
        ("loop", "~legal", "legal", "Mask the taken cells"),
        ("q_critic", ".sum(-1)", ".sum(1)", "Write -1 for the last axis"),
    ],
)
def test_the_fix_comes_before_the_error(name, right, wrong, fix):
    exercise = EXERCISES[name]
    assert right in exercise.reference
    Path(exercise.file_name).write_text(exercise.reference.replace(right, wrong), "utf-8")
    message = tttac.check(exercise.file_name).faults[0].message
    assert message.startswith(fix)
    assert f"{exercise.file_name}, line " in message
