"""What cannot be read for certain is refused, by line and column."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgecheck import EdgecheckError, Pile, parse_piles, read_piles
from edgecheck.formula import MAX_SIDE
from edgecheck.read.table import MAX_BYTES, MAX_LINE, MAX_ROWS


def problems(content, **options):
    with pytest.raises(EdgecheckError) as caught:
        parse_piles(content, **options)
    return caught.value.problems


def test_every_bad_cell_is_reported_at_once():
    found = problems(
        'Name,Cols,Rows,Pile\n"Two\nlines",3,3,8\n\nA,2.5,0,9\nB,-3,4,-1\nC,3,3,10\nD,3,,8\nE,3,3\n,3,3,8\nF,3,3,8'
    )
    expected = [
        (5, "Cols", "fraction"),
        (5, "Rows", "at least 1"),
        (6, "Cols", "at least 1"),
        (6, "Pile", "negative"),
        (7, "Pile", "above the 9 pieces"),
        (8, "Rows", "empty"),
        (9, "Pile", "empty"),
        (10, "Name", "empty"),
    ]
    for problem, (line, column, words) in zip(found, expected, strict=True):
        assert (problem.line, problem.column) == (line, column)
        assert words in problem.message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no puzzles"),
        ("Puzzle,Columns,Rows,Border\n", "no puzzles"),
        ('{"rows": [], "setting": "0"}', "no puzzles"),
        ("A|500|500|1.996", "ambiguous"),
        ("A;500;500;1,996", "ambiguous"),
        ("A\t30,000\t20,000\t92,000", "ambiguous"),
        ("A|30|20|9 2", "not a number"),
        ("A|30|20|9_2", "not a number"),
        ("A|30|20|9\u00b2", "not a number"),
        ("A|30|20|NaN", "not a number"),
        ("A|30|20|" + "9" * 5000, "too large"),
        (f"A|{MAX_SIDE + 1}|2|2", "limit"),
        ("A,500,500,1,996", "5 cells"),
        ("name,cols,rows,pile,notes\nA,500,500,1,996", "comma"),
        ("name,cols,rows,pile,owner\nA,500,500,1,996,me", "comma"),
        ("1|Harbor|30|20|92", "header"),
        ("92|20|30|Harbor", "header"),
        ("30|20|92", "no name"),
        ("A|30|20|92|old; B|12", "cells"),
        ("A|30|20|92|B,12,8,36", "second puzzle"),
        ("Harbor 30 20 92\nB|3|3|8", "line 1"),
        ("Harbor,,,\nB,3,3,8", "line 1"),
        ("Harbor|thirty|twenty|ninety\nB|3|3|8", "line 1"),
        ("B|3|3|8\nHarbor", "line 2"),
        ("B|3|3|8; C|3|x|8", "line 1, record 2"),
        ("P,Q,S,T\nA,30,20,92", "name the columns"),
        ("Puzzle,Columns,Rows,Piece count\nA,30,20,600", "no column for the sorted border"),
        ("Puzzle,Columns,Rows,Border,Counted\nA,30,20,96,92", "could each be"),
        ("Puzzle,Width (in),Height (in),Border\nA,27,20,92", "no column for the pieces across"),
        ("Puzzle,Grid,Columns,Rows,Border\nA,30x21,30,20,92", "disagrees"),
        ("Puzzle,Grid,Border\nA,round,92", "formula does not apply"),
        ("Puzzle,Grid,Border,Cut\nA,30x20,92,Irregular", "formula does not apply"),
        ("Puzzle,Pieces,Border\nA,1000,92", "edgecheck box 1000"),
        ("Puzzle,Grid,Border\nA,500 pieces,92", "edgecheck box 500"),
        ("Puzzle,Pieces,Columns,Rows,Border\nA,500,?,?,92", "edgecheck box 500"),
        ("A | 1500 | 150", "edgecheck box 1500"),
        ('{"rows": [\n{"label": "A",', "line 2: the JSON is broken"),
        ('{"rows": [], "rows": []}', "twice"),
        ('{"rows": [["A", 3, 3, 8], {}]}', "record 2"),
        ('{"rows": [["A", 3, 3, 8], []]}', "record 2"),
        ('{"rows": [["A", 3, 3, 8], ["name", "rows", "cols", "pile"], null]}', "record 3"),
        ('{"rows": [["A", 3, true, 8]]}', "not a number"),
        ('{"rows": [["A", 3, 3, 8]], "setting": "-1"}', "review mark"),
        ('{"rows": ' + "[" * 5000, "nested"),
        ('{"format": "jigsawkit-puzzle"}', "edgecheck layout"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + b">", "xls"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xff\xfeA\x00|", "UTF-16"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_the_message_names_the_cause(content, words):
    assert words in "\n".join(map(str, problems(content)))


def test_limits(tmp_path):
    assert "limit" in problems("A|3|3|8\n" * (MAX_ROWS + 1))[0].message
    assert "characters" in problems("," * (MAX_LINE + 1))[0].message
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(EdgecheckError, match="limit"):
        read_piles(tmp_path / "huge.csv")
    largest = read_piles(io.BytesIO(f"A|{MAX_SIDE}|{MAX_SIDE}|{MAX_SIDE**2}\n".encode() * 3))
    assert largest.total_discrepancy == 3 * (MAX_SIDE - 2) ** 2


FRAGMENTS = [
    *'|,;\t\n\r"\\ .-x0\0{}[]#',
    "  ",
    "30",
    "20",
    "92",
    "1,000",
    "1e9",
    "A",
    "rows",
    "cols",
    "grid",
    "pile",
    "box",
    "\u00b2",
    "\u0663",
    "---",
    "Total",
]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 40) | st.floats() | st.sampled_from(FRAGMENTS),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["rows", "columns", "cells", "label", "observed", "set_aside", "mark"]), inner
        )
    ),
    max_leaves=12,
)


@settings(max_examples=400)
@given(
    st.binary() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | JSON_VALUES.map(json.dumps),
    st.sampled_from(["", "A|30|20|", "name,grid,box,pile\n"]),
)
def test_any_input_gives_a_reading_or_the_error(content, start):
    try:
        reading = parse_piles((start.encode() if isinstance(content, bytes) else start) + content)
    except EdgecheckError as error:
        assert len(str(error).split("\n")) == len(error.problems) > 0
    else:
        assert all(0 <= pile.observed <= pile.total for pile in reading.piles)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(3, 99), st.integers(3, 99), st.integers(0, 9)), min_size=1, max_size=5),
    st.sampled_from(["|", " | ", ",", ";", "\t"]),
    st.booleans(),
    st.data(),
)
def test_a_spoiled_cell_never_drops_its_row(numbers, delimiter, has_header, data):
    rows = [[f"P{index}", *map(str, row)] for index, row in enumerate(numbers)]
    header = [["name", "columns", "rows", "counted"]] * has_header

    def text():
        return "\n".join(delimiter.join(row) for row in header + rows)

    assert parse_piles(text()).piles == tuple(Pile(f"P{index}", *row) for index, row in enumerate(numbers))
    spoiled = data.draw(st.integers(0, len(rows) - 1))
    for column in data.draw(st.sets(st.integers(1, 3), min_size=1)):
        rows[spoiled][column] = data.draw(st.sampled_from(["", "-1", "2.5", "many", "?", '"']))
    assert {problem.line for problem in problems(text())} == {spoiled + 1 + has_header}
