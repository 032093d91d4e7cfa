"""The public calls and their results. `import tttac` offers the same names."""

from tttac.course.check import Verdict, check
from tttac.evaluation.agents import Agent, Analysis, judge, load
from tttac.evaluation.review.games import review
from tttac.evaluation.tournament.results import Tournament
from tttac.evaluation.tournament.round_robin import tournament
from tttac.experiments.compare import Comparison, compare
from tttac.experiments.figures import plot
from tttac.support.errors import UserError
from tttac.training.train import Trained, train

__all__ = [
    "Agent",
    "Analysis",
    "Comparison",
    "Tournament",
    "Trained",
    "UserError",
    "Verdict",
    "check",
    "compare",
    "judge",
    "load",
    "plot",
    "review",
    "tournament",
    "train",
]
