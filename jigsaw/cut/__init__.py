"""The stages that make a cut: tile, carve, bend and connect."""
