#!python
"""The second half of the `tfdoctor` command. The first runs it with `python -I -S`."""

import os
import site
import sys

_VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
_BESIDE_BIN = (f"lib/{_VERSION}/site-packages", "lib/python/site-packages", "")


def add_site_packages() -> None:
    """tfdoctor may share them with the user, whose sitecustomize and greetings are not wanted."""
    sys.modules["sitecustomize"] = type(sys)("sitecustomize")
    stdout, sys.stdout = sys.stdout, sys.stderr
    site.main()
    sys.stdout = stdout


def add_own_folder(position: int) -> None:
    """pip's --user, --prefix and --target install where an isolated Python does not look."""
    base = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    if base == os.path.realpath(sys.prefix):
        return
    for name in (*_BESIDE_BIN, f"lib/{_VERSION}/dist-packages"):
        folder = os.path.normpath(os.path.join(base, name))
        names = os.listdir(folder) if os.access(folder, os.R_OK) else []
        if any(each.startswith("tfdoctor-") and each.endswith(".dist-info") for each in names):
            sys.path.insert(position, folder)
            site.addsitedir(folder)  # for the .pth file of an editable install
            return


if __name__ == "__main__":
    try:
        after_standard_library = len(sys.path)
        if sys.flags.no_site:
            add_site_packages()
            add_own_folder(after_standard_library)
        from tfdoctor.__main__ import main
    except KeyboardInterrupt:
        sys.exit(130)
    main()
