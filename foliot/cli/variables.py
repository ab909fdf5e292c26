"""Options and arguments whose `envvar` is read as the server reads its settings."""

import click

from foliot.common.environment import variable


class _FromVariable(click.Parameter):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        return variable(str(self.envvar)) or None


class VariableOption(_FromVariable, click.Option):
    pass


class VariableArgument(_FromVariable, click.Argument):
    pass
