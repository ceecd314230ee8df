"""A 3D model as the board: its footprint is the outline, and its size the puzzle's."""

from dataclasses import replace

from jigsaw.errors import JigsawError
from jigsaw.figures.figure import Figure
from jigsaw.inputs.model import Model, read_model
from jigsaw.options import Recipe

_SPECK = 1e-4  # of the footprint: a separate part that is smaller is passed over, if it lies within its bounds
_USUAL_SIDES = (10.0, 2000.0)  # mm: a model outside these was most likely saved in another unit


def with_model(recipe: Recipe) -> Recipe:
    """Return the recipe with its model read, and with the outline and size that follow from it."""
    try:
        model = _model(recipe)
        main, *others = sorted(model.footprint().geoms, key=lambda part: -part.area)
        for other in (part for part in others if part.area > _SPECK * main.area or not main.envelope.covers(part)):
            x, y = other.point_on_surface().coords[0]
            raise JigsawError(
                f"{model.name} has a separate part at {x:.0f},{y:.0f} mm from its back left: join or remove it"
            )
        width, depth, _ = model.size.tolist()
        if not (recipe.size or _USUAL_SIDES[0] <= max(width, depth) <= _USUAL_SIDES[1]):
            raise JigsawError(f"{model.name} measures {width:.3g} x {depth:.3g} mm: give its true --size")
    except JigsawError as error:
        raise JigsawError(f"--model: {error}", "model") from None
    return replace(recipe, model=model, outline=Figure(model.name, main), size=recipe.size or (width, depth))


def _model(recipe: Recipe) -> Model:
    if not (isinstance(recipe.cut, str) and recipe.cut.isalpha()):
        raise JigsawError("its footprint is the outline, so --cut must be a pattern such as random")
    if isinstance(recipe.outline, str | bytes):
        raise JigsawError("its footprint is the outline, so leave out --outline")
    if not isinstance(recipe.model, str | Model):
        raise JigsawError(f"give the path of an STL, 3MF, OBJ or GLB file, not {type(recipe.model).__name__}")
    return read_model(recipe.model) if isinstance(recipe.model, str) else recipe.model
