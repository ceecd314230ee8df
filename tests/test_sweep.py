"""A quick sample of the sweep. benches/ runs a thousand recipes."""

import pytest
import sweep

from jigsaw.cut.tilings import TILINGS

# The first recipe of up to 70 pieces for each tiling, and for each feature.
SMALL = [number for number in range(400) if sweep.recipe(number)["pieces"] <= 70]
FEATURES = ("outline", "whimsy", "void", "color_line", "decoys", "assemblies")
SAMPLE = {next(number for number in SMALL if sweep.recipe(number)["cut"] == cut) for cut in TILINGS}
SAMPLE |= {next(number for number in SMALL if name in sweep.recipe(number)) for name in FEATURES}
# An inner piece of two sides, and a small one between two crossings: a cut file must not show either as a fault.
SAMPLE |= {27, 272, 861}


@pytest.mark.long
@pytest.mark.parametrize("number", sorted(SAMPLE))
def test_an_ordinary_recipe_is_made_and_proven(number, tmp_path):
    assert sweep.try_recipe(number, tmp_path).refusal is None
