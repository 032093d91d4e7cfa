"""One file for each aid or speed-up. Each wraps a part of the plain path, and can be left out.

| Wraps | Files |
|---|---|
| the network | `inputs`, `symmetry`, `reflex`, `remember` |
| the games | `explore`, `abandon`, `table` |
| the loss | `contempt`, `equal_weights` |
| the optimiser | `precondition` |
"""
