"""Sheets that could be misread, and what is said of them."""

import pytest
from openpyxl import Workbook

import edgecheck
from edgecheck.write.spreadsheet import to_csv


def shaped(column, word):
    return edgecheck.parse_piles(f"Name,Columns,Rows,Counted,{column}\nHarbor,30,20,92,{word}\n")


@pytest.mark.parametrize(("column", "word"), [("Shape", "heart"), ("Shape", "Owl-shaped"), ("Type", "round")])
def test_a_shaped_puzzle_is_refused(column, word):
    with pytest.raises(edgecheck.EdgecheckError, match="does not apply"):
        shaped(column, word)


def test_only_an_unknown_shape_gets_a_note():
    assert "only if it is a full rectangular grid" in shaped("Shape", "owl").notes[0]
    assert shaped("Shape", "Rectangle").notes == shaped("Type", "wooden").notes == ()


def test_a_formula_with_no_saved_value_is_named(tmp_path):
    book = Workbook()
    book.active.append(["Name", "Columns", "Rows", "Counted"])
    book.active.append(["Harbor", 30, 20, "=90+2"])
    book.save(tmp_path / "piles.xlsx")
    with pytest.raises(edgecheck.EdgecheckError) as caught:
        edgecheck.read_piles(tmp_path / "piles.xlsx")
    assert "no saved value" in str(caught.value.problems[-1])


def test_three_numbers_lack_a_name():
    with pytest.raises(edgecheck.EdgecheckError, match="no name"):
        edgecheck.parse_piles("30,20,92\n")


def test_rows_that_were_set_aside_read_back_with_no_flag(run, tmp_path):
    (tmp_path / "in.csv").write_text("name,grid,counted\nHarbor,30x20,92\nOwl,1000,120\n")
    outputs = [tmp_path / "out.csv", tmp_path / "out.json"]
    run("piles", tmp_path / "in.csv", "--set-aside", "-o", outputs[0], "-o", outputs[1])
    first = edgecheck.read_piles(tmp_path / "in.csv", set_aside=True)
    assert [to_csv(edgecheck.read_piles(path)) for path in outputs] == [to_csv(first)] * 2


def test_of_several_outputs_all_or_none_are_written(run, tmp_path):
    result = run("piles", "-", "-o", tmp_path / "a.csv", "-o", tmp_path / "no" / "b.csv", stdin="A | 3 | 3 | 8")
    assert (result.exit_code, list(tmp_path.glob("*.csv")), list(tmp_path.glob(".*.part"))) == (2, [], [])


def test_a_box_size_with_no_unit_is_questioned(run):
    assert "Did you mean 70x50cm" in run("box", 1000, "--size", "70x50").stderr
    assert not run("box", 1000, "--size", "700x500").stderr
