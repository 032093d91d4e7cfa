"""Running a user's own Python. It has the user's rights, so it runs only when they name it.

`run_file` and `UserCode` run it in this process. `tttac.usercode.process` runs it in another.
"""

from tttac.usercode.calls import UserCode, place_of
from tttac.usercode.loading import run_file

__all__ = ["UserCode", "place_of", "run_file"]
