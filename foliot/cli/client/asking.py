"""Asking the person at the terminal. Where there is none, nothing waits for an answer."""

import sys

import click

from foliot.cli.client.exits import Exit, Stop
from foliot.cli.terminal import escaped


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def require_terminal() -> None:
    if not at_terminal():
        raise Stop(
            "This asks before it acts, and there is no terminal to ask at. Nothing was changed. "
            "Add --yes to go ahead.",
            Exit.USAGE,
        )


def confirm(question: str, yes: bool = False) -> None:
    if yes:
        return
    require_terminal()
    if not click.confirm(escaped(question), err=True):
        click.echo("Nothing was changed.", err=True)
        raise click.exceptions.Exit(Exit.REFUSED)


def secret(prompt: str) -> str:
    if at_terminal():
        return str(click.prompt(escaped(prompt), hide_input=True, err=True))
    try:
        # The line end is `echo`'s or an editor's, and not part of the secret.
        return sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise Stop("Standard input is not UTF-8 text.", Exit.USAGE) from None
