from datetime import UTC, datetime

import pytest

from litmus_pipeline.config.readers.spellings import count_reader, date_reader, number_reader


def first(reader, *column):
    return reader(column)(column[0])


@pytest.mark.parametrize(
    "column",
    [
        ["2025-03-04"],
        ["2025/3/4"],
        ["20250304"],
        ["4 March 2025"],
        ["Mar 4th, 2025"],
        ["04-Mar-25"],
        ["4.3.2025"],
        ["04/03/2025", "25/03/2025"],
        ["3/4/25", "3/25/25"],
        ["3/4/2025 12:00 AM", "3/25/2025 1:00 PM"],
        ["2025-03-03T19:00:00-05:00"],
        ["2025-03-04 00:00:00 UTC"],
        ["Tue Mar 04 2025 02:00:00 GMT+0200 (Eastern European Time)"],
        ["1741046400"],
        ["1741046400000"],
    ],
)
def test_spellings_of_one_moment(column):
    assert first(date_reader, *column) == datetime(2025, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (["03/04/2025", "05/04/2025"], "the day could be first or second"),
        (["03/04/2025", "25/04/2025", "04/25/2025"], "days first and months first"),
        (["25-03-04"], "year could be first or last"),
        (["2025-03-04 10:00 IST"], "zones share"),
        (["March 2025"], "lacks its year, month or day"),
        (["45720"], "day number"),
        (["2025-13-04"], "not a date"),
        (["2025-02-30"], "not a date"),
        (["yesterday"], "not a date"),
    ],
)
def test_an_unclear_date_is_refused_with_its_cause(column, words):
    with pytest.raises(ValueError, match=words):
        first(date_reader, *column)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (["0,002"], 0.002),
        (["$0.002"], 0.002),
        (["2E-03"], 0.002),
        ([".5"], 0.5),
        (["\u0663.\u0665"], 3.5),
        (["1.234"], 1.234),
        (["1,234", "0,5"], 1.234),
        (["1,234", "0.5"], 1234),
        (["1.234", "0,5"], 1234),
        (["1.234,5"], 1234.5),
        (["1\u202f234,5"], 1234.5),
    ],
)
def test_spellings_of_numbers(column, value):
    assert first(number_reader, *column) == value


@pytest.mark.parametrize("cell", ["1200", "1,200", "1.200", "1 200", "1200.0", "1.2e3"])
def test_spellings_of_counts(cell):
    assert first(count_reader, cell) == 1200
    assert first(count_reader, "15,000", cell) == first(count_reader, "15.000", "1.200") == 15_000


@pytest.mark.parametrize(
    ("reader", "cell", "words"),
    [
        (number_reader, "1,234", "ambiguous"),
        (number_reader, "12 ms", "not a number"),
        (count_reader, "1.000", "ambiguous"),
        (count_reader, "1.5", "not a whole number"),
    ],
)
def test_an_unclear_number_is_refused(reader, cell, words):
    with pytest.raises(ValueError, match=words):
        first(reader, cell)
