"""Files as people save them give the clean file's reading."""

import io
import json
import zipfile
from datetime import date

import openpyxl
import pytest

from edgecheck import EdgecheckError, Pile, Reading, parse_piles, read_piles

CLEAN = Reading((Pile("Harbor", 30, 20, 92), Pile("Orchard", 12, 8, 36)))
CELLS = [{"label": "Harbor", "cells": ["30", "20", "92"]}, {"label": "Orchard", "cells": [12, 8.0, 36]}]
SAME = {
    "bars": "Harbor | 30 | 20 | 92\nOrchard | 12 | 8 | 36",
    "commas": "Harbor, 30, 20, 92\nOrchard, 12, 8, 36,\n",
    "tabs, blank rows": "\n\nHarbor\t30\t20\t92\n\t\t\t\nOrchard\t12\t8\t36\n\n",
    "decimal commas": "Harbor;30,0;20,0;92,0\nOrchard;12,00;8,00;36,00",
    "decimal points": "Harbor,30.0,20.0,92.0\nOrchard,12,8,3.6e1",
    "aligned": "Puzzle    Columns  Rows  Counted\nHarbor    30       20    92\nOrchard   12       8     36",
    "one line": "Harbor | 30 | 20 | 92; Orchard | 12 | 8 | 36;",
    "one line, commas": "Harbor,30,20,92;Orchard,12,8,36",
    "one line, all semicolons": "Harbor;30;20;92;Orchard;12;8;36",
    "one line, header": "name|rows|cols|pile; Harbor|20|30|92; Orchard|8|12|36",
    "line ends in semicolons": "Harbor|30|20|92;\nOrchard|12|8|36;",
    "markdown": "# Mine\n\nIn the attic, mostly.\n\n| **Puzzle** | Grid | Border |\n|:--|--:|--|\n"
    "| Harbor | 30x20 | 92 |\n| Orchard | 12 \u00d7 8 | 36 |\n\nCounted on Sunday.",
    "markdown, open": "Puzzle | Columns | Rows | Border\n--- | --- | --- | ---\nHarbor|30|20|92\nOrchard|12|8|36",
    "title and header": "Winter, 2025;;;\n;;;\nCode;Columns of pieces;Rows of pieces;Sorted border count\n"
    "Harbor;30;20;92\nOrchard;12;8;36",
    "title like a header": "Puzzles,border count\nPuzzle,Grid,Edges\nHarbor,30X20,92\nOrchard,12*8,36",
    "title alone": "Winter puzzles 2025\nHarbor|30|20|92\nOrchard|12|8|36",
    "padded title": "Winter,,,\n,,,\nHarbor,30,20,92\nOrchard,12,8,36",
    "sep line": "sep=;\nHarbor;30;20;92\nOrchard;12;8;36",
    "reordered": 'COUNTED,n_rows,Notes,NumCols,Title\n92,20,"torn,\n""old""",30,Harbor\n36,8,,12,Orchard',
    "misleading extras": "Row,Name,Width (cm),Size,Pieces,Expected border,Date counted,Across,Down,Edge pieces\n"
    "1,Harbor,70,70x50,600,96,2025-01-02,30,20,92\n2,Orchard,30,30x20,100,36,2025-01-03,12,8,36",
    "per row": "Puzzle,Pieces per column,Pieces per row,Found\nHarbor,20,30,92\nOrchard,8,12,36",
    "german": "Name;Spalten;Reihen;Randteile\nHarbor;30;20;92\nOrchard;12;8;36",
    "unknown label name": ",Picture,cols,rows,count\n0,Harbor,30,20,92\n1,Orchard,12,8,36",
    "grid or sides": "Puzzle,Grid,Columns,Rows,Border\nHarbor,30 20,,,92\nOrchard,,12,8,36",
    "grid, no header": "Harbor | 30 by 20 | 92 pieces\nOrchard | 12x8 | 36 | a note; taped",
    "joined files": "name,cols,rows,pile\nHarbor,30,20,92\n\ufeffname,rows,cols,pile\nOrchard,8,12,36",
    "indented": ",,Harbor,30,20,92\n,,Orchard,12,8,36",
    "empty first cell": "notes|name|cols|rows|pile\n|Harbor|30|20|92\nold|Orchard|12|8|36",
    "total row": "name,cols,rows,pile\nHarbor,30,20,92\nOrchard,12,8,36\nTotal,42,28,128",
    "total row with decimals": "name,cols,rows,pile\nHarbor,30,20,92.0\nOrchard,12,8,36\nTotal,42,28,128.0",
    "stray quotes": 'name,cols,rows,pile,notes\nHarbor,30,20,92,"torn\nOrchard,12,8,36,12"',
    "stray and true quotes": 'name,notes,cols,rows,pile,box\nHarbor,"a, b",30,20,92,"torn\nOrchard,,12,8,36,',
    "all quoted": '"Harbor" , "30","20","92"\n"Orchard","12","8","36"',
    "wide digits": "Harbor|\uff13\uff10|20\u00a0|+92\nOrchard|12|'8|036",
    "json cells": json.dumps({"rows": CELLS, "setting": "0"}),
    "json fenced": f"```json\n{json.dumps({'rows': CELLS, 'setting': ''})}\n```\n",
    "json under a comment": f"// mine\n{json.dumps(CELLS)}",
    "json arrays": '[["Harbor", 30, 20, 92], ["Orchard", "12x8", 36]]',
}


@pytest.mark.parametrize("name", SAME)
def test_each_form_gives_the_clean_reading(name):
    assert parse_piles(SAME[name]) == CLEAN


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"])
def test_encodings_and_line_ends(encoding, line_end):
    content = f"Café \u20ac\t30\t20\t92{line_end}B\t3\t3\t9{line_end}".encode(encoding)
    assert parse_piles(content).piles == (Pile("Café \u20ac", 30, 20, 92), Pile("B", 3, 3, 9))


@pytest.mark.parametrize(
    "row",
    [
        "Big|1,000|1,000|3,996",
        'Big,"1,000",1000,"3,996.0"',
        "Big;1.000;1.000;3.996",
        "Big\t1000,0\t1.000\t3.996",
        "Big|1 000|1\u202f000|3'996",
        "Big|1,000x1,000|3,996",
    ],
)
def test_thousands_separators(row):
    assert parse_piles(row).piles == (Pile("Big", 1000, 1000, 3996),)


@pytest.mark.parametrize(
    "label",
    [
        "Cats; dogs",
        "Cats, dogs, 2",
        "1000",
        "#12",
        "[old] map",
        "{A}",
        '"Big" one',
        '12" ring',
        "Total",
        "Border",
        "30x20",
    ],
)
def test_an_odd_label_is_only_a_label(label):
    assert parse_piles(f"{label} | 30 | 20 | 92").piles == (Pile(label, 30, 20, 92),)


def test_an_escaped_bar_in_markdown():
    assert parse_piles("| A \\| B | 30 | 20 | 92 |").piles[0].label == "A | B"


def test_the_setting_is_the_mark_unless_one_is_given():
    text = json.dumps({"rows": CELLS, "setting": "4"})
    assert (parse_piles(text).mark, parse_piles(text, mark=0).mark) == (4, 0)


def test_judgments_are_noted():
    assert "title" in parse_piles(SAME["title alone"]).notes[0]
    assert "total" in parse_piles(SAME["total row"]).notes[0]
    assert "corners" in parse_piles("name,grid,edges,corners\nA,30x20,92,4").notes[0]
    assert "not as a length" in parse_piles("name,size,edges\nA,30x20,92").notes[0]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


ROWS = [
    ["Winter"],
    [],
    [None, "Puzzle", "Rows", "Cols", "Border"],
    [None, "Harbor", 20, 30.0, "92"],
    [None, "Orchard", 8, 12, 36],
]


def test_a_workbook_with_a_cover_sheet():
    reading = parse_piles(workbook(About=[["Read me"]], Piles=ROWS))
    assert reading == CLEAN
    assert "About" in reading.notes[0]


def test_two_tables_in_a_workbook_need_a_choice():
    content = workbook(Winter=ROWS, Summer=[["Beach", 3, 3, 9.5]])
    assert parse_piles(content, sheet="winter") == CLEAN
    for sheet, words in (None, "--sheet"), ("Fall", "no sheet"), ("Summer", "line 1.*fraction"):
        with pytest.raises(EdgecheckError, match=words):
            parse_piles(content, sheet=sheet)


def test_a_formula_with_no_saved_value_is_not_dropped():
    with pytest.raises(EdgecheckError, match=r"line 2.*empty"):
        parse_piles(workbook(Piles=[["A", 3, 3, 8], ["B", 3, 3, "=4+4"]]))


def rewritten(content, *changes):
    """The workbook with each (old, new) pair of bytes replaced in all its parts."""
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v/>", b"<v></v>").replace(b"<v />", b"<v></v>")
            for old, new in changes:
                part = part.replace(old, new)
            target.writestr(name, part)
    return result.getvalue()


def test_a_stored_zero_is_trusted_only_if_the_formula_was_computed():
    content = workbook(Piles=[["A", 3, 3, "=4-4"]])
    with pytest.raises(EdgecheckError, match="no saved value"):
        parse_piles(rewritten(content, (b"<v></v>", b"<v>0</v>")))
    computed = rewritten(content, (b"<v></v>", b"<v>0</v>"), (b'fullCalcOnLoad="1"', b""))
    assert parse_piles(computed).piles[0].observed == 0
    assert parse_piles(rewritten(content, (b"<v></v>", b"<v>7</v>"))).piles[0].observed == 7


def test_a_formula_that_gave_empty_text_needs_no_caution():
    content = workbook(Piles=[["A", 3, 3, 8, '=""']])
    assert parse_piles(rewritten(content, (b'r="E1"', b'r="E1" t="str"'))).notes == ()


def test_a_hidden_sheet_is_read_only_by_name():
    content = workbook(Old=[["Beach", 3, 3, 8]], Piles=ROWS)
    content = rewritten(content, (b'sheetId="2" state="visible"', b'sheetId="2" state="hidden"'))
    assert parse_piles(content) == CLEAN
    assert parse_piles(content, sheet="Old").piles[0].label == "Beach"


def test_a_workbook_with_no_names_or_with_dates_and_rounding_errors():
    unnamed = workbook(Piles=[[None, "Columns", "Rows", "Counted"], [None, 30, 20, 96]])
    assert parse_piles(unnamed).piles == (Pile("30x20", 30, 20, 96),)
    dated = workbook(Piles=[[date(2026, 3, 4), 30, 20, 96.00000000000001]])
    assert parse_piles(dated).piles == (Pile("2026-03-04", 30, 20, 96),)


def test_a_strict_workbook_is_refused_by_name():
    namespaces = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    with pytest.raises(EdgecheckError, match="Strict Open XML"):
        parse_piles(rewritten(workbook(Piles=ROWS), namespaces))


@pytest.mark.parametrize("header", ["set_name,maker,piece_count", "Title,Brand,Pieces"])
def test_a_list_of_box_totals_gets_one_line(header):
    with pytest.raises(EdgecheckError, match="box total but no grid and no border count") as caught:
        parse_piles(f"{header}\nPier,Acme,500\nField,Acme,1000")
    assert len(caught.value.problems) == 1


@pytest.mark.parametrize("label", ["A", "Ærø", "Café €", "ÀÉÎÕÜ", "Лес", "雪", "½ “x”", "😀😀"])
def test_short_files_keep_their_names_and_only_a_legacy_encoding_is_noted(label):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        for text in (f"{label} | 3 | 3 | 8", f"{label}\t3\t3\t8.00\n", f"name;cols;rows;pile\r\n{label};3;3;8\r\n"):
            if (content := text.encode(encoding, "replace")).decode(encoding) == text:
                reading = parse_piles(content)
                assert reading.piles == (Pile(label, 3, 3, 8),)
                assert bool(reading.notes) == (encoding == "cp1252" and label != "A")
    assert "Windows-1252" in parse_piles("Лес;3;3;8".encode("cp1251")).notes[0]


def test_other_peoples_files(outside_files):
    paths = sorted((outside_files / "piles").iterdir())
    piles = Pile("Harbor puzzle", 30, 20, 92), Pile("Orchard puzzle", 12, 8, 36)
    assert {read_piles(path) for path in paths} == {Reading(piles)}


def test_a_grid_far_from_its_own_box_total_is_pointed_out():
    header = "Title|Pieces on box|Across|Down|Edge pieces found\n"
    fine = "Usual|1,000|38|27|126\nSmall|20|6|4|16\nVague|about 500|5|4|14\nBlank||5|4|14\n"
    assert parse_piles(header + fine).notes == ()
    for total in ("1000", "1,000", "1.000", "1000 pcs"):
        (note,) = parse_piles(f"{header}{fine}Typo|{total}|38|17|126").notes
        assert '"Typo" is 38x17, which is 646 pieces, but its column "Pieces on box" says 1,000' in note
    many = parse_piles(header + "".join(f"Typo {n}|1000|38|17|126\n" for n in range(50)))
    assert (len(many.piles), len(many.notes)) == (50, 21)
    assert "30 more rows" in many.notes[-1]
