"""Files that are written whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from dwalks.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block succeeds.

    The new file keeps the old one's permissions, and a symbolic link stays a link to it. Devices
    and pipes cannot be replaced, and are written directly.
    """
    path = Path(path)
    try:
        old = check_writable(path)
        if old and (descriptor := _standard_stream(old)):
            # As in `-o /dev/stdout >> log`: the shell has this file open, at its own offset.
            with open(descriptor, "wb", closefd=False) as file:
                yield file
        elif old and not stat.S_ISREG(old.st_mode):
            with path.open("wb") as file:
                yield file
        else:
            with _through_draft(path.resolve(), old) as file:
                yield file
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(".draft")):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def check_writable(path: PathLike) -> os.stat_result | None:
    """Fails now if `replacing` would. Returns the status of what is there already."""
    path = Path(path)
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and stat.S_ISDIR(old.st_mode):
        raise _os_error(errno.EISDIR, path)
    # Renaming over a read-only file would succeed.
    if old and not os.access(path, os.W_OK):
        raise _os_error(errno.EACCES, path)
    if not old or (stat.S_ISREG(old.st_mode) and not _standard_stream(old)):
        folder = path.resolve().parent
        if not os.access(folder, os.W_OK):
            raise _os_error(errno.EACCES if folder.exists() else errno.ENOENT, folder)
    return old


def refuse_overwriting(output: PathLike, source: PathLike) -> None:
    with suppress(OSError):
        if Path(source).is_file() and Path(output).samefile(source):
            raise InputError(f"{output} is also an input file, and would be lost: choose another")


@contextmanager
def _through_draft(path: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.draft")
    # A private file's successor is private from its first byte.
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if old:
                file.flush()
                os.fsync(file.fileno())
        if old:
            _inherit_access(draft, old)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _inherit_access(draft: Path, old: os.stat_result) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, *owner)
        if draft.stat().st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG
    # Some file systems have no permissions to set.
    with suppress(OSError):
        draft.chmod(mode)


def _standard_stream(file: os.stat_result) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if stat.S_ISREG(file.st_mode) and os.path.samestat(file, os.fstat(descriptor)):
                return descriptor
    return None


def _os_error(code: int, path: Path) -> OSError:
    return OSError(code, os.strerror(code), str(path))
