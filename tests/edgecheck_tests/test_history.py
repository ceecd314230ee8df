import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from edgecheck import Pile, Reading, history


def reading(gap):
    return Reading((Pile(f"short by {gap}", 30, 20, 96 - gap),))


def gaps():
    return [summary.total_discrepancy for summary in history.load().summaries]


def test_the_last_five_are_kept_newest_first(history_folder):
    for gap in range(8):
        history.save(reading(gap))
    assert gaps() == [7, 6, 5, 4, 3]
    assert len(list(history_folder.iterdir())) == 5


def test_runs_at_once_lose_nothing(monkeypatch):
    """All five are held until each has chosen its number, which is the worst order."""
    barrier, staging = Barrier(5, timeout=30), history.Staging
    monkeypatch.setattr(history, "Staging", lambda: (barrier.wait(), staging())[1])
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(history.save, map(reading, range(5))))
    assert sorted(gaps()) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:30],
        lambda text: "[]",
        lambda text: text.replace('"version": 1', '"version": 2'),
        lambda text: text.replace('"mark": 0', '"mark": null'),
    ],
)
def test_a_damaged_file_costs_no_other_reading_and_is_left_alone(run, history_folder, damage):
    history.save(reading(1))
    history.save(reading(2))
    damaged = max(history_folder.iterdir())
    damaged.write_text(content := damage(damaged.read_text()))
    history.save(reading(3))
    assert (gaps(), damaged.read_text()) == ([3, 1], content)
    assert damaged.name in run("history").stderr


def test_save_list_and_clear(run, history_folder):
    run("piles", stdin="A|30|20|92")
    assert "No saved readings" in run("history").stdout
    run("piles", "--save", stdin="A|30|20|92")
    assert json.loads(run("history", "--json").stdout)["readings"][0]["total_discrepancy"] == 4
    (history_folder / "mine.json").write_text("{}")
    assert run("history", "--clear").stdout == "Deleted 1 saved reading.\n"
    assert [path.name for path in history_folder.iterdir()] == ["mine.json"]


def test_the_reading_is_shown_even_if_it_cannot_be_saved(run, history_folder):
    history_folder.write_text("a file in the way")
    result = run("piles", "--save", "--json", stdin="A|30|20|92")
    assert (result.exit_code, json.loads(result.stdout)["total_discrepancy"]) == (2, 4)
    assert "cannot save the history" in result.stderr
