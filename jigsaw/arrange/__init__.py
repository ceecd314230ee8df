"""Where pieces and trays lie: on sheets, on a printer's bed, or in a scene. Nothing here writes a file."""
