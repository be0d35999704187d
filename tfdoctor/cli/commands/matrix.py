"""tfdoctor matrix"""

from typing import Annotated

import typer

from tfdoctor.cli import options


def command(
    release: Annotated[
        str | None,
        typer.Argument(metavar="[RELEASE]", help="Show what this release needs, such as 2.16."),
    ] = None,
    driver: Annotated[
        str | None, typer.Option(metavar="VERSION", help="A driver, such as 535.183.01 or 535.")
    ] = None,
    gpu: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="A card (V100) or compute capability (7.0), or none."),
    ] = None,
    python_version: Annotated[
        str | None, typer.Option(metavar="X.Y", help="A Python version, such as 3.11.")
    ] = None,
    python: options.Python = None,
    env: options.Env = None,
    trusted: options.TrustTarget = False,
    snapshot: options.SnapshotFile = None,
    expect_gpu: options.ExpectGpu = False,
    format_name: options.TextOrJson = "text",
    output: options.Output = None,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> None:
    """Show which TensorFlow releases suit a machine, or what one release needs.

    It examines this machine, unless --driver, --gpu or --python-version describes another.
    """
    import json

    from tfdoctor.bundle import Depth
    from tfdoctor.cli.examining import choose_source, examine
    from tfdoctor.files import check_writable
    from tfdoctor.fix import advisor, advisor_text
    from tfdoctor.fix.choose import Machine
    from tfdoctor.fix.described import described
    from tfdoctor.output import emit, layout_for

    check_writable(output, snapshot, python)
    is_described = driver is not None or bool(gpu) or python_version is not None
    machine = Machine()
    if python or env or snapshot or not (is_described or release):
        source = choose_source(python, env, snapshot, trusted)
        machine = Machine.of(examine(source, Depth(timeout=timeout), expect_gpu))
    machine = described(machine, driver, gpu or [], python_version)
    data = advisor.overview(machine) if release is None else advisor.details(release, machine)
    if format_name == "json":
        emit(json.dumps({"schema": 1, **data}, indent=2) + "\n", output)
    else:
        render = advisor_text.overview_text if release is None else advisor_text.details_text
        emit(render(data, layout_for(output)), output)
