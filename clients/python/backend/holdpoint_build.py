"""A PEP 517 backend on the standard library. Its hooks run in the folder that holds pyproject.toml."""

from __future__ import annotations

import base64
import email
import hashlib
import tarfile
import zipfile
from pathlib import Path

METADATA = Path("METADATA").read_bytes()
STEM = "{Name}-{Version}".format_map(email.message_from_bytes(METADATA))
WHEEL = b"Wheel-Version: 1.0\nGenerator: holdpoint_build\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    files = {path.relative_to("src").as_posix(): path.read_bytes() for path in _sources()}
    return _write_wheel(wheel_directory, files)


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return _write_wheel(wheel_directory, {"holdpoint.pth": bytes(Path("src").resolve())})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{STEM}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz", dereference=True) as archive:
        archive.add("METADATA", f"{STEM}/PKG-INFO")
        for path in ["METADATA", "pyproject.toml", "backend/holdpoint_build.py", *map(str, _sources())]:
            archive.add(path, f"{STEM}/{path}")
    return name


def _sources() -> list[Path]:
    return sorted(path for path in Path("src/holdpoint").iterdir() if path.suffix in (".py", ".typed"))


def _write_wheel(directory: str, files: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    files = {**files, f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL}
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()

    name = f"{STEM}-py3-none-any.whl"
    with zipfile.ZipFile(Path(directory, name), "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
