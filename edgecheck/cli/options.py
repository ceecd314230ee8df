"""Options and ways of parsing that several commands share."""

import re

import click

from edgecheck.errors import EdgecheckError
from edgecheck.typed import parse_count

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class NumbersCommand(click.Command):
    """A command whose arguments are numbers, so that -3x5 is a bad grid and not an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        ctx.ignore_unknown_options = all(
            argument.partition("=")[0] in known for argument in args if re.match(r"--?[^\d.-]", argument)
        )
        return super().parse_args(ctx, args)


def count_value(_: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else parse_count(text)
    except EdgecheckError as error:
        raise EdgecheckError(f"{parameter.opts[0]}: {error}") from None
