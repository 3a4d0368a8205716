"""The views behind the tabs. Each is imported when first wanted, so that the window is up sooner."""

from dataclasses import dataclass

from station.window.view import Context


@dataclass(frozen=True)
class Tabs:
    context: Context

    def sources(self) -> None:
        from station.window.record.sources import SourcesView

        self.context.show(SourcesView)

    def exam(self) -> None:
        from station.window.record.view import RecordView

        self.context.show(RecordView)

    def review(self) -> None:
        from station.window.review.listing import ExamListView

        self.context.show(ExamListView)

    def label(self) -> None:
        from station.window.labelling.view import LabelView

        self.context.view(LabelView).resume()

    def calibrate(self) -> None:
        from station.window.calibrate import CalibrateView

        self.context.show(CalibrateView)

    def settings(self) -> None:
        from station.window.settings import SettingsView

        self.context.show(SettingsView)

    def teach(self) -> None:
        from station.window.teaching.view import TeachView

        self.context.show(TeachView)
