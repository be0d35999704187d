"""The program's start. It imports next to nothing, so that an early Ctrl-C gives no traceback."""

import _thread
import gc
import sys

from tfdoctor.core.errors import INTERRUPTED

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # start-up makes many, and next to no garbage


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _thread.stack_size(4 << 20)  # or each thread takes `ulimit -s`, which may be all of `ulimit -v`
    try:
        from tfdoctor.core import isolation

        isolation.arrange_path()
        from tfdoctor.core import inheritance

        inheritance.take_over()
        from tfdoctor.cli import head_start

        head_start.begin(sys.argv[1:])
        from tfdoctor.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
