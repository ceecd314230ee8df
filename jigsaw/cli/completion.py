import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script for tab completion in a shell.

    \b
    eval "$(jigsaw completion bash)"     in ~/.bashrc, or with zsh in ~/.zshrc
    jigsaw completion fish | source      in ~/.config/fish/config.fish
    """
    completion = get_completion_class(shell)
    assert completion, "click completes these three shells"
    for program in ("jigsaw", "edgecheck"):
        click.echo(completion(command, {}, program, f"_{program.upper()}_COMPLETE").source())
