"""A simulated break-up test: an eye that blinks, and stares at a grid or rings until its tears break."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TypedDict, get_args

import cv2
import numpy as np

from calibration.source_facts import SourceFacts
from capture.frames import Frame
from capture.simulator.camera import draw_camera
from capture.simulator.draws import Canvas, Draw, blur, ramp
from capture.simulator.eyes import coordinates, draw_lashes, iris_light
from capture.simulator.inserts import Insert, TrueBreak, draw_break, draw_insert, draw_speck
from capture.simulator.other_lights import CORNEA_RADIUS
from capture.simulator.source import TrueBlink, simulated_facts

SIZE = (640, 480)
FINEST_UNIT_PX = 45
INTACT_S = 20.0
MIRROR_SHARE = 0.5  # of the iris's movement, as the eye turns
SPECKS = 4


class TrueTry(TypedDict):
    start_s: float
    break_up_s: float | None
    x: float | None
    y: float | None
    kind: str | None


class Truth(TypedDict):
    insert: str
    infrared: bool
    fps: float
    blinks: list[dict[str, float]]
    tries: list[TrueTry]


@dataclass(frozen=True)
class _Try:
    blink: TrueBlink  # which begins it
    breaks: list[TrueBreak]


def _moved(layer: np.ndarray, by: np.ndarray, beyond: tuple[float, ...] = ()) -> np.ndarray:
    move = np.array([[1, 0, by[0]], [0, 1, by[1]]])
    border = cv2.BORDER_CONSTANT if beyond else cv2.BORDER_REPLICATE
    return cv2.warpAffine(layer, move, layer.shape[1::-1], borderMode=border, borderValue=beyond or (0,))


class StaringSource:
    """The eye glances, its lid sinks, its pupil changes, debris rises, and focus and exposure wander."""

    live = False

    def __init__(
        self,
        *,
        seed: int = 0,
        breaks_s: Sequence[float | None] | None = None,
        insert: Insert | None = None,
        infrared: bool | None = None,
        fps: float = 30.0,
        size: tuple[int, int] | None = None,
        intact_s: float = INTACT_S,
    ) -> None:
        """`breaks_s`: each try's break-up time, or None for no break. What is not given is drawn."""
        rng = np.random.default_rng([seed, 2])
        self.seed, self.fps, self.size, draw = seed, fps, size or SIZE, Draw(rng)
        drawn = get_args(Insert)[rng.choice(3, p=(0.45, 0.4, 0.15))], bool(rng.random() < 0.4)
        self.insert: Insert = insert or drawn[0]
        self.infrared = drawn[1] if infrared is None else infrared
        unit_px = min(self.size[0], self.size[1] * 1.33) / draw(13, 17)
        shrink = min(FINEST_UNIT_PX / unit_px, 1)
        self._canvas = Canvas(
            (round(self.size[1] * shrink), round(self.size[0] * shrink)), unit_px * shrink, rng
        )
        self._zoom = 1 / shrink
        self._draw_eye(draw)
        self._tries: list[_Try] = []
        start_s = rng.uniform(0.7, 1.0)
        for break_s in rng.uniform(3, 7, 3).tolist() if breaks_s is None else breaks_s:
            blink = TrueBlink(start_s, start_s + rng.uniform(0.3, 0.42), False)
            times_s = [] if break_s is None else blink.end_s + break_s + np.r_[0, rng.uniform(0.8, 3, 2)]
            breaks = [draw_break(self._canvas, self._mirrored, self._centre, self._clear, t) for t in times_s]
            self._tries.append(_Try(blink, breaks))
            start_s = blink.end_s + (intact_s if break_s is None else break_s + rng.uniform(1, 3))
        self._tries.append(_Try(TrueBlink(start_s, start_s + 0.35, False), []))
        self.duration_s = start_s + 0.8

    def _draw_eye(self, draw: Draw) -> None:
        canvas, pick = self._canvas, self._canvas.rng.uniform
        x, y, self._centre = coordinates(canvas, pick(0.44, 0.56), pick(0.44, 0.54))
        self._x, self._y, self._mirrored = x, y, draw_insert(canvas, draw, self.insert, x, y)
        self._from_pupil = np.hypot(x - pick(-0.4, 0.4), y - pick(-0.4, 0.4))
        self._pupil = pick(1.2, 2.8)
        iris = iris_light(canvas, draw, x, y, 0.06) * (draw(0.5, 1.8) if self.infrared else draw(0.1, 0.9))
        white = (
            np.array([1, 0.93, 0.88], np.float32)
            * np.exp(0.05 * canvas.noise(0.15))[..., None]
            * pick(1.5, 2.5)
        )
        self._back = iris + ramp(np.hypot(x, y) - CORNEA_RADIUS, 0.25)[..., None] * (white - iris)
        skin = np.array([1, pick(0.5, 0.7), pick(0.35, 0.55)], np.float32) * pick(1, 3)
        self._skin = skin * np.exp(0.06 * canvas.noise(0.15) + 0.1 * canvas.noise(1.5))[..., None]
        upper, arch, lashes = pick(3.6, 5), 1 - (x / 11) ** 2, pick(0.8, 1.5)
        self._sinking = pick(0, 1.2)
        self._clear = upper - lashes - self._sinking - 1
        hairs = draw_lashes(canvas, self._centre, upper + 0.3, lashes, int(pick(35, 80)))
        self._upper = np.dstack([ramp(upper * arch + y, 0.12), 1 - blur(hairs, 0.02 * canvas.unit_px)])
        self._lower, self._travel = ramp(pick(4.6, 6) * arch - y, 0.1), upper + 5.5
        self._lamp = draw(0.3, 0.7) if self.infrared else draw(0.5, 1.2)
        camera = draw_camera(draw, (draw(0.8, 1.2), 1.0, draw(0.8, 1.2)))
        self._camera = replace(camera, gain=camera.gain * 0.7)
        self._specks = [draw_speck(canvas, self._mirrored) for _ in range(canvas.rng.integers(SPECKS + 1))]

    def describe(self) -> SourceFacts:
        return simulated_facts(self.fps, self.seed, self.insert)

    def truth(self) -> Truth:
        """A break's time is that of its very first trace, and its place is with the eye at rest."""
        tries = [
            TrueTry(
                start_s=one.blink.end_s,
                break_up_s=first.time_s - one.blink.end_s if first else None,
                x=first.x * self._zoom if first else None,
                y=first.y * self._zoom if first else None,
                kind=first.flaw.kind if first else None,
            )
            for one in self._tries[:-1]
            for first in [next(iter(one.breaks), None)]
        ]
        blinks = [asdict(one.blink) for one in self._tries]
        return Truth(insert=self.insert, infrared=self.infrared, fps=self.fps, blinks=blinks, tries=tries)

    def read(self) -> Iterator[Frame]:
        rng, unit_px = np.random.default_rng([self.seed, 3]), self._canvas.unit_px
        gaze, head, slow = np.zeros(2), np.zeros(2), np.zeros(4)
        starts = rng.uniform((-3, -1), (3, 4), (len(self._specks), 2))
        speeds = rng.uniform(0.05, 0.5, len(self._specks))
        for index in range(round(self.duration_s * self.fps)):
            time_s, step_s = index / self.fps, 1 / self.fps
            glance = rng.normal(0, 0.25, 2) if rng.random() < 0.5 * step_s else 0
            gaze += -gaze * min(step_s, 1) + rng.normal(0, 0.05 * step_s**0.5, 2) + glance
            head += -head * min(0.3 * step_s, 1) + rng.normal(0, 0.12 * step_s**0.5, 2)
            slow += -slow * min(0.2 * step_s, 1) + rng.normal(0, 0.63 * step_s**0.5, 4)  # each about 1
            now = next((one for one in reversed(self._tries) if one.blink.start_s + 0.12 <= time_s), None)
            open_s = max(time_s - now.blink.end_s, 0) if now else 2 + time_s
            lamp = self._mirrored.lamp.copy()
            for one in now.breaks if now else ():
                one.spoil(lamp, time_s)
            for speck, (x, y), speed in zip(self._specks, starts, speeds, strict=True):
                y -= 1.2 * (1 - np.exp(-open_s / 0.8)) + speed * open_s
                speck.spoil(lamp, self._centre[0] + x * unit_px, self._centre[1] + y * unit_px, 1)
            closure = max(one.blink.closure(time_s) for one in self._tries)
            drop = max(closure * self._travel, self._sinking * min(open_s / 15, 1) + 0.08 * slow[3])
            yield Frame(self._picture(lamp, gaze, head, slow, drop, rng), time_s)

    def _picture(
        self,
        lamp: np.ndarray,
        gaze: np.ndarray,
        head: np.ndarray,
        slow: np.ndarray,
        drop: float,
        rng: np.random.Generator,
    ) -> np.ndarray:
        canvas, (nearer, brighter, wider, _) = self._canvas, slow.tolist()
        x, y = self._x, self._y
        right, down = (MIRROR_SHARE * gaze + head).tolist()
        bulge = 0.006 * nearer + 0.004 * (float(gaze[0]) * x + float(gaze[1]) * y)  # the cornea is no sphere
        lamp = canvas.displace(lamp, right + bulge * x, down + bulge * y)
        iris = np.clip((self._from_pupil - self._pupil * (1 + 0.05 * wider)) * 6 + 0.5, 0, 1)
        light = _moved(self._back * cv2.merge([iris] * 3), (gaze + head) * canvas.unit_px)
        light += cv2.merge([self._lamp * lamp + 0.03] * 3)
        opening, lashes = cv2.split(
            _moved(self._upper, (np.add(head, (0, drop))) * canvas.unit_px, beyond=(0, 1))
        )
        opening = opening * _moved(self._lower, head * canvas.unit_px)
        light = cv2.blendLinear(light, _moved(self._skin, head * canvas.unit_px), opening, 1 - opening)
        light *= cv2.merge([0.1 + 0.9 * lashes] * 3)
        camera = replace(self._camera, gain=self._camera.gain * float(np.exp(0.12 * brighter)))
        image = camera.expose(
            blur(light, (camera.defocus + 0.012 * abs(nearer)) * canvas.unit_px), self.size, rng
        )
        return (
            cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            if self.infrared
            else image
        )

    def close(self) -> None:
        pass
