"""`Reading.to_dict()` as JSON text, one row a line."""

import json
from collections.abc import Iterator

from edgecheck.reading import Reading


def json_parts(reading: Reading) -> Iterator[str]:
    for index, pile in enumerate(reading.piles):
        yield (",\n  " if index else '{"rows": [\n  ') + json.dumps(reading.row(pile))
    yield "\n], " + json.dumps(reading.overall()).removeprefix("{") + "\n"
