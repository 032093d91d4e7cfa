"""The Lab tab: exact estimators, and races between settings."""

from textual import events
from textual.app import ComposeResult

from tttac.ui.keys import key
from tttac.ui.lab.compare import ComparePane
from tttac.ui.lab.estimators import EstimatorsPane
from tttac.ui.pane import Pane
from tttac.ui.widgets.text import Label, switcher

_BENCHES = {"estimators": "Estimators", "compare": "Experiments and Compare"}


class LabTab(Pane):
    BINDINGS = [key("v", "switch", "View", "Switch between the estimators and the experiments")]
    bench = "estimators"

    def compose(self) -> ComposeResult:
        yield Label(id="benches")
        yield EstimatorsPane(self.shared, "estimators")
        yield ComparePane(self.shared, "compare")

    def enter(self) -> None:
        for name in _BENCHES:
            self.query_one(f"#{name}").display = name == self.bench
        titles = switcher([*_BENCHES.values(), "v switches"], _BENCHES[self.bench])
        self.query_one("#benches", Label).show(titles)
        self.query_one(f"#{self.bench}", Pane).enter()

    def on_focus(self) -> None:
        self.query_one(f"#{self.bench}", Pane).enter()

    def redraw(self) -> None:
        self.query_one(f"#{self.bench}", Pane).redraw()

    def close(self) -> None:
        for pane in self.query(ComparePane):
            pane.close()

    def glossary(self) -> list[tuple[str, str]]:
        """The words of the bench in view come first."""
        words = super().glossary()
        if self.bench == "estimators":
            return words
        split = [term for term, _ in words].index("An arm")
        return [*self.query_one(ComparePane).glossary(), *words[split:], *words[:split]]

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.query_one("#benches"):
            self.action_switch()

    def action_switch(self) -> None:
        self.bench = next(name for name in _BENCHES if name != self.bench)
        self.enter()
