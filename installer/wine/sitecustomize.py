"""Shims for Wine 8 that need Python. They are copied in after installing."""

import _winapi
import sys
import time
from types import SimpleNamespace

del _winapi.CopyFile2  # a stub that aborts; without it, shutil copies by itself

# MFEnumDeviceSources leaves its result unset, and the listing of cameras then frees it.
sys.modules["cv2_enumerate_cameras._windows_backend"] = SimpleNamespace(
    MSMF_enumerate_cameras=list, DSHOW_enumerate_cameras=list
)

# Windows's clock ticks 64 times a second and Wine's runs smoothly, so Dask waits for ever for a tick.
_smooth_time = time.time
time.time = lambda: _smooth_time() * 64 // 1 / 64
