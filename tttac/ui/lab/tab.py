"""The Lab tab. It has two pages: exact estimators, and comparisons of training runs."""

from textual import events
from textual.app import ComposeResult

from tttac.ui.keys import key
from tttac.ui.lab.compare import ComparePane
from tttac.ui.lab.estimators import EstimatorsPane
from tttac.ui.pane import Pane
from tttac.ui.widgets.text import KEY, MUTED, PlainLabel, line

_QUESTIONS = {
    "estimators": "Why use a critic, and what does it cost?",
    "compare": "Which method or setting learns better?",
}
_PAGE_NAMES = {"estimators": "bias and variance", "compare": "experiments"}
_FIRST_TERM_ABOUT_COMPARISONS = "An arm"


class LabTab(Pane):
    BINDINGS = [key("tab", "switch_page", "Page", "Switch between estimators and experiments")]
    page = "estimators"

    def compose(self) -> ComposeResult:
        yield PlainLabel(id="question")
        yield EstimatorsPane(self.shared, "estimators")
        yield ComparePane(self.shared, "compare")

    @property
    def _other_page(self) -> str:
        return "compare" if self.page == "estimators" else "estimators"

    @property
    def _shown_pane(self) -> Pane:
        return self.query_one(f"#{self.page}", Pane)

    def enter(self) -> None:
        self._shown_pane.display = True
        self.query_one(f"#{self._other_page}").display = False
        question = (_QUESTIONS[self.page], "bold")
        other_page = line(("   Tab ", KEY), (_PAGE_NAMES[self._other_page], MUTED))
        self.query_one("#question", PlainLabel).show(line(question, other_page))
        self._shown_pane.enter()

    def on_focus(self) -> None:
        self._shown_pane.enter()

    def redraw(self) -> None:
        self._shown_pane.redraw()

    def close(self) -> None:
        for pane in self.query(ComparePane):
            pane.close()

    def glossary(self) -> list[tuple[str, str]]:
        """The terms of the page that is shown come first."""
        terms = super().glossary()
        if self.page == "estimators":
            return terms
        split = [term for term, _ in terms].index(_FIRST_TERM_ABOUT_COMPARISONS)
        return [*self.query_one(ComparePane).glossary(), *terms[split:], *terms[:split]]

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.query_one("#question"):
            self.action_switch_page()

    def action_switch_page(self) -> None:
        self.page = self._other_page
        self.enter()
