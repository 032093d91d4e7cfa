"""The product's own run, with its default settings, on the racers' clock."""

from clock import TREE, options, race

from tttac.storage.checkpoint import Checkpoint
from tttac.training.choosing import choose_settings
from tttac.training.run import Run

chosen = options(inputs="lines")
run = Run(Checkpoint.new(choose_settings({"seed": chosen.seed, "inputs": chosen.inputs})))
race(run.step, lambda: run.player().predict_all(TREE).policy.T, chosen.budget)
