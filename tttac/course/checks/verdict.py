"""What a check found."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any

from tttac.support.notebook import as_html

NOT_BEGUN = "begun"
NOT_TESTED = "untested"
EARN_NOTHING = ("missing", "runs", "constant")
"""An answer that fails one of these checks has the score 0."""


@dataclass(frozen=True)
class Finding:
    check: str
    """A word for what was tested."""
    ok: bool
    message: str


@dataclass(frozen=True, repr=False)
class Verdict:
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.ok]

    @property
    def untouched(self) -> bool:
        """Whether the exercise has not been begun."""
        return {finding.check for finding in self.findings} == {NOT_BEGUN}

    @property
    def score(self) -> float:
        """1 for a right answer. A wrong one earns half of the share of the checks that it passes.

        An answer that is untouched, missing or constant, or that crashes, earns 0.
        """
        if self.ok:
            return 1.0
        if any(fault.check in EARN_NOTHING for fault in self.faults):
            return 0.0
        tested = [finding for finding in self.findings if finding.check != NOT_TESTED]
        passed = len(tested) - len(self.faults)
        return round(passed / len(tested) / 2, 2)

    def __bool__(self) -> bool:
        return self.ok

    def as_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "score": self.score,
            "untouched": self.untouched,
            "findings": [asdict(finding) for finding in self.findings],
        }

    def text(self, width: int = 88) -> str:
        lines = []
        for finding in self.findings:
            label = f"{'ok' if finding.ok else 'WRONG':6}{finding.check:10}"
            indent = " " * len(label)
            for line in finding.message.splitlines():  # A message may end with a small table.
                lines += textwrap.wrap(
                    line,
                    width,
                    initial_indent=label,
                    subsequent_indent=indent,
                    break_long_words=False,
                )
                label = indent
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()

    _repr_html_ = as_html
