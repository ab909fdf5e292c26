"""`foliot plugins`."""

import click


@click.command()
def plugins() -> None:
    """List the installed auth modes and egress policies."""
    from foliot.extensions.registry import load_plugins

    loaded = load_plugins()
    rows = [("KIND", "NAME", "DISTRIBUTION", "MODULE")]
    for kind, origins in (
        ("auth mode", loaded.auth_mode_origins),
        ("egress policy", loaded.egress_policy_origins),
    ):
        rows += [
            (kind, name, f"{origin.distribution} {origin.version}", origin.module)
            for name, origin in sorted(origins.items())
        ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
