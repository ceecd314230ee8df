"""Runs every benchmark and writes the tables, as Markdown and JSON, and the scaling plot."""

import compileall
import json
import os
import platform
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import click

from benches import figures, interfaces, looks, piles, play, proofs, races, refusals, scaling, scan, sweep, waits
from benches.measure import table

SECTIONS: dict[str, Callable[[bool, Path], list[dict[str, object]]]] = {
    "races": races.run,
    "interfaces": interfaces.run,
    "generators": races.generators,
    "scaling": scaling.run,
    "writers": scaling.writers,
    "proofs": proofs.run,
    "waits": waits.run,
    "edits": waits.edits,
    "looks": looks.run,
    "sweep": sweep.run,
    "figures": figures.run,
    "refusals": refusals.run,
    "play": play.run,
    "scan": scan.run,
    "assemble": scan.run_assembly,
    "replace": scan.run_tracing,
    "piles": lambda quick, folder: piles.scaling(quick),
}


def machine() -> str:
    names = []
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        names = [line.split(":")[1].strip() for line in cpuinfo.read_text().splitlines() if "model name" in line]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "shapely", "trimesh", "manifold3d"))
    processor = names[0] if names else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}, {libraries}"


@click.command()
@click.option("--quick", is_flag=True, help="Small sizes, only to show that everything still runs.")
@click.option("--only", multiple=True, type=click.Choice(list(SECTIONS)), help="Run just this section. Repeatable.")
@click.option("--out", default="out/benches", type=click.Path(path_type=Path), show_default=True)
def main(quick: bool, only: tuple[str, ...], out: Path) -> None:
    """A full run takes about an hour, and 2 GB of disk under --out for a while."""
    # As an install would, so that no command is timed while Python compiles it.
    for package in ("jigsaw", "edgecheck"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    out.mkdir(parents=True, exist_ok=True)
    click.echo(text := machine() + "\n")
    results = {}
    for name in only or SECTIONS:
        with tempfile.TemporaryDirectory(dir=out) as folder:
            results[name] = SECTIONS[name](quick, Path(folder))
        click.echo(section := f"\n## {name}\n\n{table(results[name])}", nl=False)
        text += section
    if "scaling" in results:
        scaling.plot(results["scaling"], out / "scaling.png")
    (out / "results.md").write_text(text, encoding="utf-8")
    (out / "results.json").write_text(json.dumps({"machine": machine(), "quick": quick, **results}, indent=1))


if __name__ == "__main__":
    main()
