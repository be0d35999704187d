"""tfdoctor checks"""

from typing import Annotated

import typer

from tfdoctor.cli import options


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A finding id, or a group of them.")
    ] = None,
    format_name: options.TextOrJson = "text",
    output: options.Output = None,
) -> None:
    """List the causes that tfdoctor knows, or explain one."""
    from tfdoctor import manual
    from tfdoctor.files import check_writable
    from tfdoctor.output import emit, layout_for

    check_writable(output)
    causes = manual.select(name)
    if format_name == "json":
        emit(manual.as_json(causes), output)
    elif [cause.id for cause in causes] == [name]:
        emit(manual.entry(causes[0], layout_for(output)), output)
    else:
        emit(manual.index(causes, layout_for(output)), output)
