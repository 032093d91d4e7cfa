"""Learning from sampled moves and the rewards they brought, and from nothing else."""
