"""Commands."""

import click


@click.command()
def ingest() -> None:
    """To be built."""


@click.command()
def recogniser() -> None:
    """To be built."""
