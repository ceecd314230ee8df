"""What programs and stored files may rely on. `api.txt` lists what this manual or an earlier one shows."""

import dataclasses
import hashlib
import inspect
import json
from pathlib import Path

import click
import pytest

import edgecheck
import edgecheck.cli
import jigsaw
import jigsaw.cli
from jigsaw.options import Output, Recipe, specs
from jigsaw.options.typed import MakeOptions, OutputOptions

HERE = Path(__file__).parent
HARBOR = HERE.parents[1] / "examples" / "harbor.jpg"
GOLDEN = json.loads((HERE / "golden.json").read_text())


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{place}: "
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.name != "self":
            yield f"{name}({where}{parameter.name}{default})"


def python_names(package):
    for name in package.__all__:
        value, name = getattr(package, name), f"{package.__name__}.{name}"
        if inspect.isfunction(value):
            yield from parameters(name, value)
        elif inspect.isclass(value):
            yield name
            fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            for member in sorted({*fields, *vars(value)}):
                attribute = getattr(value, member, None)
                if not member.startswith("_"):
                    plain = not inspect.isfunction(attribute)
                    yield from [f"{name}.{member}"] if plain else parameters(f"{name}.{member}", attribute)
        else:
            yield name


def command_names(program, module):
    group = next(value for value in vars(module).values() if isinstance(value, click.Group))
    context = click.Context(group)
    for name in group.list_commands(context):
        for parameter in group.get_command(context, name).params:
            yield from (f"{program} {name} {spelling}" for spelling in parameter.opts)


def surface():
    reading = edgecheck.parse_piles("Harbor | 30 | 20 | 92").to_dict()
    return [
        *python_names(jigsaw),
        *python_names(edgecheck),
        *command_names("jigsaw", jigsaw.cli),
        *command_names("edgecheck", edgecheck.cli),
        *(f"make --json {key}" for key in jigsaw.make(grid="1x1").report.to_dict()),
        *(f"piles --json {key}" for key in reading),
        *(f"piles --json rows.{key}" for key in reading["rows"][0]),
    ]


def test_the_api_and_the_command_lines_are_as_promised():
    assert set((HERE / "api.txt").read_text(encoding="utf-8").splitlines()) - set(surface()) == set()


def test_both_packages_say_that_they_are_typed():
    assert all(Path(package.__file__).with_name("py.typed").exists() for package in (jigsaw, edgecheck))
    assert OutputOptions.__annotations__.keys() == {"preset", *specs(Output)}
    assert MakeOptions.__annotations__.keys() == {"preset", *specs(Output), *specs(Recipe)}


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: " ".join(map(str, case["options"].values())))
def test_a_seed_gives_what_it_gave(case, tmp_path):
    picture = HARBOR if case["options"].get("color_line") else None
    jigsaw.make(picture, seed=7, outputs=tmp_path / "c.svg", **case["options"])
    assert digest(tmp_path / "c.svg") == case["svg"]


@pytest.mark.long
def test_the_same_options_give_the_same_bytes_in_every_format(tmp_path):
    runs = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        outputs = [
            folder / f"p.{suffix}" for suffix in ("svg", "dxf", "pdf", "png", "glb", "obj", "stl", "3mf", "json")
        ]
        jigsaw.make(HARBOR, pieces=20, cut="random", whimsy="fish", seed=7, outputs=outputs)
        runs.append({path.name: digest(path) for path in folder.iterdir()})
    assert runs[0] == runs[1]


def test_a_saved_puzzle_of_format_1_opens_whole(tmp_path):
    stored = json.loads((HERE / "format-1.json").read_text())
    loaded = jigsaw.load(HERE / "format-1.json")
    loaded.write(tmp_path / "c.svg", tmp_path / "again.json")
    assert (tmp_path / "c.svg").read_bytes() == (HERE / "format-1.svg").read_bytes()
    again = json.loads((tmp_path / "again.json").read_text())
    for key in ("pieces", "nodes", "cuts", "picture", "proven", "size_mm", "grid"):
        assert again[key] == stored[key], key
    assert {name for name, value in stored["options"].items() if again["options"][name] != value} <= {"kerf"}
    assert {"whimsy", "void", "engraving"} <= set(json.dumps(stored["pieces"] + stored["cuts"]).split('"'))
    assert loaded.to_trimesh()[0].extents[2] == 4
    assert edgecheck.check_layout(stored).ok


def test_a_saved_puzzle_of_format_2_opens_whole():
    loaded = jigsaw.load(HERE / "format-2.json")
    assert loaded.to_bytes("svg") == (HERE / "format-2.svg").read_bytes()
    stored, again = json.loads((HERE / "format-2.json").read_text()), json.loads(loaded.to_bytes("json"))
    for key, value in stored.items():
        assert value.items() <= again[key].items() if isinstance(value, dict) else value == again[key], key
    assert edgecheck.check_layout(stored).ok


def test_a_later_format_is_refused_by_name():
    later = json.loads((HERE / "format-1.json").read_text()) | {"version": 3}
    with pytest.raises(jigsaw.JigsawError, match="version 3"):
        jigsaw.load(json.dumps(later).encode(), name="later.json")
