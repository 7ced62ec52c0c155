from collections import Counter
from itertools import combinations

import pytest

from cardtable.tournament.outcomes import FILLER
from cardtable.tournament.schedule import Schedule

FIELDS = [(bots, seats) for bots in range(2, 8) for seats in range(2, 6)]


def games(schedule, sets):
    return [
        seating
        for number in range(1, sets + 1)
        for seating in schedule.games(schedule.line_up(number))
    ]


def neighbours(seatings):
    pairs = ((seating[seat - 1], bot) for seating in seatings for seat, bot in enumerate(seating))
    return Counter(pair for pair in pairs if pair[0] != pair[1])


@pytest.mark.parametrize(("bots", "seats"), FIELDS)
def test_a_whole_cycle_gives_every_bot_every_seat_and_neighbour_equally(bots, seats):
    schedule = Schedule(range(bots), seats, seats)
    played = games(schedule, len(schedule.line_ups))

    places = Counter((seat, bot) for seating in played for seat, bot in enumerate(seating))
    assert len(places) == bots * seats and len(set(places.values())) == 1
    before = neighbours(played)
    assert len(before) == bots * (bots - 1) and len(set(before.values())) == 1
    assert len(set(played)) == len(played)
    assert all(len(set(seating)) == min(bots, seats) for seating in played)


@pytest.mark.parametrize(("bots", "seats"), [(7, 4), (8, 5), (12, 2), (30, 5)])
def test_a_run_shorter_than_the_cycle_is_nearly_balanced(bots, seats):
    played = games(Schedule(range(bots), seats, seats), 8 * bots)

    appearances = Counter(bot for seating in played for bot in seating)
    assert max(appearances.values()) <= 1.15 * min(appearances.values())
    before = neighbours(played)
    assert len(before) == bots * (bots - 1)
    assert max(before.values()) - min(before.values()) <= 2 * seats


def test_two_bots_at_four_seats_sit_both_apart_and_together():
    schedule = Schedule(range(2), 4, 4)
    assert sorted(len(schedule.games(schedule.line_up(number))) for number in (1, 2)) == [2, 4]


def test_in_partnerships_a_bot_partners_itself_and_meets_every_other():
    played = games(Schedule(range(4), 2, 4), 6)
    assert all(seating[:2] == seating[2:] for seating in played)
    assert {seating[:2] for seating in played} == {
        order for pair in combinations(range(4), 2) for order in (pair, pair[::-1])
    }


@pytest.mark.parametrize("seats", range(2, 6))
def test_in_a_gauntlet_the_first_bot_meets_each_rival_alone_and_equally(seats):
    schedule = Schedule(range(4), seats, seats, gauntlet=True)
    played = games(schedule, len(schedule.line_ups))
    meetings = Counter(frozenset(seating) for seating in played)
    assert meetings == {frozenset({0, rival}): len(played) // 3 for rival in (1, 2, 3)}


def test_each_deal_of_a_file_meets_every_line_up_in_time():
    schedule, deals = Schedule(range(3), 2, 2, deals=3), 3
    for deal in range(1, deals + 1):
        met = {frozenset(schedule.line_up(deal + lap * deals)) for lap in range(3)}
        assert len(met) == 3


@pytest.mark.parametrize("gauntlet", [False, True])
@pytest.mark.parametrize(("sides", "seats"), [(2, 2), (2, 4), (3, 3), (4, 4), (5, 5)])
@pytest.mark.parametrize("bots", [2, 3, 6])
def test_with_one_seat_each_every_bot_is_seated_alike_and_has_no_partner(
    bots, sides, seats, gauntlet
):
    schedule = Schedule(range(bots), sides, seats, gauntlet, one_seat=True)
    played = games(schedule, len(schedule.line_ups))

    assert len(played) == len(schedule.line_ups)
    for seating in played:
        taken = [seat for seat, bot in enumerate(seating) if bot != FILLER]
        assert len({seating[seat] for seat in taken}) == len({seat % sides for seat in taken})
        assert len(taken) == len(set(seating) - {FILLER}) == (2 if gauntlet else min(bots, sides))
    places = Counter((seat, bot) for seating in played for seat, bot in enumerate(seating))
    assert len({places[seat, bot] for seat in range(seats) for bot in range(gauntlet, bots)}) == 1
    assert len({count for pair, count in neighbours(played).items() if FILLER not in pair}) == 1
