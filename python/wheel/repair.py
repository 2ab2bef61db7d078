"""Makes a wheel that was built on Debian hold every library that it needs, with their licences.

python python/wheel/repair.py WHEEL FOLDER
"""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc
from auditwheel.wheeltools import InWheel

# For HEIC and AVIF, JPEG XL, and BMP. Nothing links a plug-in, so auditwheel cannot see them.
VIPS_PLUGINS = ("vips-heif.so", "vips-jxl.so", "vips-magick.so")
# auditwheel takes these for granted. Slim containers lack them, and the wheel's GIO works only with
# the GLib that it was built with.
NOT_GRANTED = ("libglib", "libgobject", "libX", "libexpat")


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def add_plugins(package: Path) -> None:
    system = Path(output_of("pkg-config", "--variable=libdir", "vips"))
    (source,) = system.glob("vips-modules-*")
    target = package / "plugins" / system.name / source.name  # Where libvips looks below its home.
    target.mkdir(parents=True)
    for name in VIPS_PLUGINS:
        shutil.copy(source / name, target)

    coders = package / "plugins/coders"
    coders.mkdir()
    (bmp,) = system.glob("ImageMagick-*/modules-Q16/coders/bmp.so")
    shutil.copy(bmp, coders)
    (coders / "bmp.la").write_text("dlname='bmp.so'\n")

    shutil.copy(Path(__file__).with_name("bundled.py"), package / "_bundled.py")
    with (package / "__init__.py").open("a") as file:
        file.write("\nfrom cosen import _bundled\n")


def add_libraries(wheel: Path, scratch: Path) -> Path:
    """Runs auditwheel, which has no option to bundle more, under an edited copy of its policy."""
    policy_files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(policy_files[Libc.GLIBC].read_text())
    for policy in policies:
        granted = policy["lib_whitelist"]
        granted[:] = [name for name in granted if not name.startswith(NOT_GRANTED)]
    edited = scratch / "policy.json"
    edited.write_text(json.dumps(policies))

    command = ["auditwheel", "repair", str(wheel), "--wheel-dir", str(scratch / "repaired")]
    with mock.patch.dict(policy_files, {Libc.GLIBC: edited}), mock.patch("sys.argv", command):
        if status := auditwheel.main.main():
            sys.exit(status)
    (repaired,) = (scratch / "repaired").iterdir()
    return repaired


def hide_system_coders(libraries: Path) -> None:
    """Spoils the folder that is compiled into ImageMagick.

    For each BMP it would open all the coders there, which belong to another copy of it, and crash.
    """
    (library,) = libraries.glob("libMagickCore-*")
    library.write_bytes(library.read_bytes().replace(b"/modules-Q16/", b"/no-modules-/"))


def add_licences(info: Path) -> None:
    """Adds the copyright file of each Debian package in auditwheel's bill of materials."""
    bill = json.loads((info / "sboms/auditwheel.cdx.json").read_text())
    packages = sorted({part["name"] for part in bill["components"]} - {"cosen"})
    folder = info / "licenses/bundled"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in packages:
        shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")

    row = "${Package}: from the source package ${source:Package} ${source:Version}\n"
    (folder / "README.txt").write_text(
        f"This wheel holds libraries of {platform.freedesktop_os_release()['PRETTY_NAME']}.\n"
        "Each one's licence is in the file of its name. Some are under the GNU GPL, so the wheel\n"
        "as a whole may be passed on only under version 3 of it, with the sources named here.\n\n"
        f"{output_of('dpkg-query', '--show', f'--showformat={row}', *packages)}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as name:
        extended = Path(name, options.wheel.name)
        with InWheel(options.wheel, extended) as root:
            add_plugins(root / "cosen")
        repaired = add_libraries(extended, Path(name))
        with InWheel(repaired, options.folder / repaired.name) as root:
            hide_system_coders(root / "cosen.libs")
            add_licences(next(root.glob("*.dist-info")))
    print(options.folder / repaired.name)


if __name__ == "__main__":
    main()
