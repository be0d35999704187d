"""tfdoctor snapshot"""

from typing import Annotated

import typer

from tfdoctor.cli import options

_HOW_TO_RUN = """\
# tfdoctor's probe. It installs nothing, and examines the Python that runs it (3.6 or later):
#     python probe.py > snapshot.json
# Then, on any machine: tfdoctor check --snapshot snapshot.json
"""


def command(
    python: options.Python = None,
    env: options.Env = None,
    trusted: options.TrustTarget = False,
    script: Annotated[
        bool,
        typer.Option(
            "--script", help="Print the probe as one file, to run where nothing can be installed."
        ),
    ] = False,
    quick: options.Quick = False,
    skip: options.Skip = None,
    output: options.Output = None,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> None:
    """Record an environment as JSON, to judge later or elsewhere."""
    import json

    from tfdoctor.bundle import probe_script
    from tfdoctor.cli.examining import depth_for, probing, require_whole
    from tfdoctor.errors import InputError
    from tfdoctor.files import check_writable
    from tfdoctor.output import emit
    from tfdoctor.selection import Selection
    from tfdoctor.target import find_target

    check_writable(output, python)
    depth = depth_for(quick, Selection.parse(None, skip), timeout)
    if script:
        if python is not None or env is not None:
            raise InputError("the script examines the Python that runs it; drop --python and --env")
        emit(_HOW_TO_RUN + probe_script(depth), output)
        return
    target = find_target(python, env, trusted)
    with probing(target, depth) as run:
        text = run.text()
    emit(json.dumps(json.loads(text), indent=1) + "\n", output)
    require_whole(run.parse(text), target)
