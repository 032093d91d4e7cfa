"""One file for each aid or speed-up. `learner.py` and `models.py` add them to the plain parts.

| It changes | Files |
|---|---|
| the network | `inputs`, `symmetry`, `reflex`, `encoding_cache` |
| the games | `explore`, `abandon`, `table` |
| the loss | `contempt`, `equal_weights` |
| the optimiser | `precondition` |
"""
