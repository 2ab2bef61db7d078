"""Starts the wheel's libvips and ImageMagick with the wheel's plug-ins. Only a wheel has this file.

Left alone, both would load the system's plug-ins, which belong to other copies of them. They take
another folder only from the environment, which is put back at once, for other programs' sake.
"""

import ctypes
import os
from pathlib import Path

PLUGINS = Path(__file__).with_name("plugins")


def start_libraries() -> None:
    settings = {"VIPSHOME": PLUGINS, "MAGICK_CODER_MODULE_PATH": PLUGINS / "coders"}
    earlier = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update({name: str(folder) for name, folder in settings.items()})
    try:
        # A library's handle also finds the functions of those that it links.
        libraries = ctypes.CDLL(str(next(PLUGINS.rglob("vips-magick.so"))))
        libraries.vips_init(b"cosen")
        libraries.MagickCoreGenesis(b"cosen", False)
        libraries.AcquireExceptionInfo.restype = ctypes.c_void_p
        problems = ctypes.c_void_p(libraries.AcquireExceptionInfo())
        libraries.GetMagickInfo(b"BMP", problems)  # Loads that coder.
        libraries.DestroyExceptionInfo(problems)
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(earlier)


start_libraries()
