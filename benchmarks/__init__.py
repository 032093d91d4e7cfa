"""Speed and strength, measured beside the baselines."""
