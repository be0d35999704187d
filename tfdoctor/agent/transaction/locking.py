"""One fix or undo at a time for each environment. The lock ends with its process."""

import errno
import os
import sys
from contextlib import contextmanager, suppress
from typing import Iterator

from .common import Failure

LOCK = "lock"


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Makes `folder`, and removes it at the end if nothing else is in it."""
    path = os.path.join(folder, LOCK)
    while True:
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        if not _acquire(descriptor):
            os.close(descriptor)
            raise Failure("another fix is changing this environment right now")
        with suppress(FileNotFoundError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                break
        os.close(descriptor)  # its last holder removed the file just now
    try:
        yield
    finally:
        with suppress(OSError):
            os.remove(path)
        os.close(descriptor)
        with suppress(OSError):
            if sys.platform == "win32":  # it cannot remove an open file
                os.remove(path)
            os.rmdir(folder)


def _acquire(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Lustre can be mounted without locks. An unfinished change's folder then serves as one.
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
