"""The command that fetches the full data sets."""

from typing import Annotated

import typer

from grader.cli.console import out
from grader.errors import GraderError

app = typer.Typer()


@app.command("data")
def fetch_data(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="mnist or fashion-mnist. Default: both."),
    ] = None,
    sources: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            metavar="PLACE",
            help="A mirror's address or a local folder, instead of the public mirrors. "
            "Repeat it to try several in order.",
        ),
    ] = None,
) -> None:
    """Fetch full MNIST and Fashion-MNIST for lessons. Marks always use the shipped digits."""
    from grader.kit import data, download

    try:
        data.verify()
        for line in download.fetch(names or (), sources or ()):
            out.print(line)
    except data.DataError as error:
        raise GraderError(str(error)) from error
