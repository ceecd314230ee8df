import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jigsaw.formats import digits


@given(st.lists(st.integers(-(10**13), 10**13) | st.integers(-1100, 1100), min_size=1), st.sampled_from([3, 7]))
def test_decimals_read_as_python_prints_them(numbers, places):
    values = np.array(numbers) / 10**places
    expected = "".join(" " + f"{value:.{places}f}".rstrip("0").rstrip(".") for value in values)
    assert digits.render(len(values), digits.decimal(values, places=places)).decode() == expected


def test_whole_numbers_at_each_change_of_length():
    values = np.array([0, *(10**power + step for power in range(1, 12) for step in (-1, 0, 1))])
    for count in range(1, len(values)):
        text = digits.render(count, digits.whole(values[:count], b"/"))
        assert text.decode() == "".join(f"/{value}" for value in values[:count])
