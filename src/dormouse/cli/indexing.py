"""Commands."""

import click


@click.command()
def index() -> None:
    """To be built."""


@click.command()
def history() -> None:
    """To be built."""
