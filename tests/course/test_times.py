"""Dates with their months in words."""

from datetime import datetime

import pytest

from cutcard.course.times import REST_OF_A_MINUTE, read_deadline, read_time


@pytest.mark.parametrize(
    "text",
    [
        "9 Jun 2026 23:00",
        "09-JUN-2026 23:00",
        "June 9, 2026, 11:00 PM",
        "Jun. 9th 2026 at 11pm",
        "Tuesday, 9 June 2026, 11:00\u202fPM",
        "Tues June 9 2026 23:00",
        "the 9th of June 2026 at 11 p.m.",
        "11pm on Tuesday 9 June 2026",
        "23:00, 9 June 2026",
        "9 juin 2026 23:00",
        "9. Juni 2026, 23:00",
        "9 de jun. de 2026 23:00",
    ],
)
def test_a_month_in_words_has_one_meaning(text):
    moment = datetime(2026, 6, 9, 23)
    assert (read_time(text), read_deadline(text)) == (moment, moment + REST_OF_A_MINUTE)
    for zone in ("Europe/London", "+01:00"):
        assert read_deadline(f"{text} {zone}") == read_deadline(f"2026-06-09 23:00 {zone}")


@pytest.mark.parametrize(
    "names",
    [
        "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        "janv. f\u00e9vr. mars avr. mai juin juil. ao\u00fbt sept. oct. nov. d\u00e9c.",
        "Januar Februar M\u00e4rz April Mai Juni Juli August September Oktober November Dezember",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "ene feb mar abr may jun jul ago sep oct nov dic",
    ],
)
def test_each_month_is_known(names):
    assert [read_time(f"1 {name} 2026 9:00").month for name in names.split()] == [*range(1, 13)]


@pytest.mark.parametrize(
    "text",
    [
        "9 June 2026",
        "9 June 23:59",
        "9 Jun 26 23:59",
        "9 jui 2026 23:59",
        "9 marraskuuta 2026 9:00",
    ],
)
def test_a_date_that_leaves_something_open_is_not_read(text):
    assert read_deadline(text) is None


def test_a_day_of_the_week_must_be_the_dates():
    with pytest.raises(ValueError, match="2026-06-09 is a Tuesday"):
        read_deadline("Friday 9 June 2026 23:59")
