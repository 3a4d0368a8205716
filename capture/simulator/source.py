"""A simulated recording: blinks, a film that spreads upward after each, and an eye that never quite rests."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import TypedDict

import numpy as np

from calibration.source_facts import SourceFacts
from capture.frames import Frame
from capture.simulator.films import PATTERNS, draw_film
from capture.simulator.scene import Scene, draw_scene

DRIFT_PER_S = 0.008


@dataclass(frozen=True)
class TrueBlink:
    start_s: float
    end_s: float
    partial: bool

    def closure(self, time_s: float) -> float:
        """The lid falls in the first third of a blink and rises in the rest."""
        phase = (time_s - self.start_s) / (self.end_s - self.start_s)
        return float(np.interp(phase, (0, 0.25, 0.5, 1), (0, 1, 1, 0))) * (0.5 if self.partial else 1)


class Truth(TypedDict):
    instrument: str
    pattern: str
    fps: float
    blinks: list[dict[str, float]]
    rise_px: float
    drift_px_per_s: float
    spread_time_s: float


def simulated_facts(fps: float, seed: int, pattern: str) -> SourceFacts:
    return {
        "kind": "simulator",
        "timing": "simulated",
        "recorded": None,
        "simulated": True,
        "fps": fps,
        "seed": seed,
        "pattern": pattern,
    }


class SimulatedSource:
    live = False

    def __init__(
        self,
        instrument: str,
        *,
        seed: int = 0,
        pattern: str | None = None,
        duration_s: float = 12.0,
        fps: float = 30.0,
        size: tuple[int, int] | None = None,
        spread_time_s: float | None = None,
        interblink_s: float | None = None,
        light: str | None = None,
    ) -> None:
        """`pattern` is a class, or several joined by "+" for a mixed film. What is not given is drawn.

        `light` is as for `draw_scene`.
        """
        rng = np.random.default_rng(seed)
        self.instrument, self.seed, self.fps, self.duration_s = instrument, seed, fps, duration_s
        self.scene = draw_scene(instrument, rng, size, light=light)
        self.pattern = pattern or str(rng.choice(list(PATTERNS[instrument])))
        self.spread_time_s = spread_time_s or float(rng.uniform(0.3, 0.9))
        self.rise = float(rng.uniform(0.7, 1.4))
        self.blinks: list[TrueBlink] = []
        start_s = float(rng.uniform(0.7, 1.1))
        while start_s + 0.5 < duration_s:
            blink = TrueBlink(start_s, start_s + rng.uniform(0.3, 0.42), len(self.blinks) % 3 == 2)
            self.blinks.append(blink)
            start_s = blink.end_s + (interblink_s or rng.uniform(2.8, 4.2))

    def describe(self) -> SourceFacts:
        return simulated_facts(self.fps, self.seed, self.pattern)

    def truth(self) -> Truth:
        """`rise_px` is the whole exponential rise after a blink; `drift_px_per_s` comes on top of it."""
        unit_px = self.scene.canvas.unit_px * self.scene.zoom
        return {
            "instrument": self.instrument,
            "pattern": self.pattern,
            "fps": self.fps,
            "blinks": [asdict(blink) for blink in self.blinks],
            "rise_px": self.rise * unit_px,
            "drift_px_per_s": DRIFT_PER_S * unit_px,
            "spread_time_s": self.spread_time_s,
        }

    def opening(self) -> tuple[Scene, np.ndarray]:
        """The scene as it is exposed for the whole recording, and the first film's thickness."""
        canvas = replace(self.scene.canvas, rng=np.random.default_rng([self.seed, 1]))
        film, _ = draw_film(canvas, self.instrument, self.pattern.split("+"))
        return replace(self.scene, canvas=canvas).exposed_for(film), film

    def read(self) -> Iterator[Frame]:
        scene, film = self.opening()
        canvas, rng = scene.canvas, scene.canvas.rng
        sideways, upward = 0.08 * canvas.noise(1.2), 1 + 0.08 * canvas.noise(1.2)
        coming, blink, opened_s = list(self.blinks), None, -3.0
        gaze = np.zeros(2)
        for index in range(round(self.duration_s * self.fps)):
            time_s = index / self.fps
            if coming and time_s >= coming[0].start_s:
                blink = coming.pop(0)
            if (
                blink
                and opened_s < blink.end_s
                and time_s >= blink.start_s + 0.4 * (blink.end_s - blink.start_s)
            ):
                opened_s = blink.end_s
                film, _ = draw_film(canvas, self.instrument, self.pattern.split("+"))
            since_s = max(time_s - opened_s, 0)
            to_rise = self.rise * float(np.exp(-since_s / self.spread_time_s)) - DRIFT_PER_S * since_s
            jump = rng.normal(0, 0.08, 2) if rng.random() < 0.6 / self.fps else 0
            gaze += -gaze * min(0.5 / self.fps, 1) + rng.normal(0, 0.04 / np.sqrt(self.fps), 2) + jump
            thickness = canvas.displace(film, sideways * to_rise, upward * to_rise)
            right, down = gaze * canvas.unit_px
            yield Frame(
                scene.picture(thickness, blink.closure(time_s) if blink else 0, (right, down)), time_s
            )

    def close(self) -> None:
        pass
