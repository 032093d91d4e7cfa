"""What a check found."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    check: str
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

    def __bool__(self) -> bool:
        return self.ok

    def as_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": [asdict(finding) for finding in self.findings]}

    def text(self, width: int = 88) -> str:
        lines = []
        for finding in self.findings:
            label = f"{'ok' if finding.ok else 'WRONG':6}{finding.check:10}"
            lines += textwrap.wrap(
                finding.message,
                width,
                initial_indent=label,
                subsequent_indent=" " * len(label),
                break_long_words=False,
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()
