"""Running a user's own Python, which has the user's rights: only ever a file that they name.

`run_file` and `UserCode` run it in this process. `tttac.usercode.process` runs it in another.
"""

from tttac.usercode.calls import UserCode, place_of
from tttac.usercode.loading import run_file

__all__ = ["UserCode", "place_of", "run_file"]
