"""The product's own run, with its default settings, on the racers' clock."""

from clock import TREE, options, race

from tttac.learning.checkpoint import Checkpoint
from tttac.learning.choosing import choose_settings
from tttac.learning.run import Run

chosen = options(inputs="lines")
run = Run(Checkpoint.new(choose_settings({"seed": chosen.seed, "inputs": chosen.inputs})))
race(run.step, lambda: run.player().survey(TREE).policy.T, chosen.budget)
