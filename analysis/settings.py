"""The constants of the method. Lengths are in pixels at the working scale."""

from dataclasses import dataclass

from calibration.errors import InputError

CELL_PX = 2  # as in CASDES, a window stands for its four central pixels
MOST_AT_ONCE = 4  # pictures being analysed; more threads would only wait for the interpreter's lock


@dataclass(frozen=True)
class Settings:
    window_px: int = 32
    stride_px: int = 16  # between classified windows; probabilities are interpolated in between
    memory_s: float = 1.0  # in an exam, how long a frame's evidence lasts; 0: each frame stands alone
    region_growing: bool = False  # the paper's method, as in format 1; the next five apply to its map
    seed_spacing_px: int = 16
    seed_threshold: float = 0.8
    growing_threshold: float = 0.5
    least_perimeter_px: int = 80
    exhaustive: bool = False  # give every cell its likeliest class in place of growing regions
    reach_radii: float = 5.0  # Tearscope: how far the region may extend, in spot radii (the paper's n)
    threshold_weight: float | None = None  # keep green above mean - p * deviation; None: the paper's p
    erosion_px: int | None = None  # the width of the eroding ellipse; None: the instrument's own
    shrink: float = 0.05  # Doane: the share of each side that the inner rectangle gives up

    @property
    def block_px(self) -> int:
        """What a window's means are gathered from. Blocks of 16 would widen it, as they do in format 1."""
        return self.stride_px if self.region_growing else min(self.stride_px, 8)

    def __post_init__(self) -> None:
        rules = {
            "The stride must be 2, 4, 8 or 16 pixels.": self.stride_px in (2, 4, 8, 16),
            "The window must be 16 to 128 pixels and a multiple of 8.": self.window_px in range(16, 129, 8),
            "The memory must be from 0 to 10 seconds.": 0 <= self.memory_s <= 10,
            "The seed spacing must be at least 2 pixels.": self.seed_spacing_px >= CELL_PX,
            "The seed threshold must be from 0 to 1.": 0 <= self.seed_threshold <= 1,
            "The growing threshold must be from 0 to 1.": 0 <= self.growing_threshold <= 1,
            "The least perimeter cannot be negative.": self.least_perimeter_px >= 0,
            "The region's reach must be 3 to 12 spot radii.": 3 <= self.reach_radii <= 12,
            "The threshold's weight must be from -5 to 5.": abs(self.threshold_weight or 0) <= 5,
            "The erosion must be 1 to 99 pixels.": self.erosion_px is None or 1 <= self.erosion_px <= 99,
            "The rectangle's shrink must be from 0 to 0.5.": 0 <= self.shrink <= 0.5,
        }
        for rule, kept in rules.items():
            if not kept:
                raise InputError(rule)


DEFAULTS = Settings()
PAPERS = Settings(stride_px=8, memory_s=0.0, region_growing=True)
