"""The program's start. It imports next to nothing, so that an early Ctrl-C gives no traceback."""

import sys

from tfdoctor.errors import INTERRUPTED


def main() -> None:
    try:
        from tfdoctor import isolation

        isolation.arrange_path()
        from tfdoctor import inheritance

        inheritance.take_over()
        from tfdoctor.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
