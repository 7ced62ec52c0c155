"""A field that changes between runs in one results folder."""

import asyncio
import re
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.tournament import field, planning, rounds
from cardtable.tournament.errors import BadInput, TournamentError
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.options import read_options
from cardtable.tournament.outcomes import FILLER, Fault, GameOutcome, SeatOutcome, SetOutcome
from cardtable.tournament.output.forecast import forecast
from cardtable.tournament.output.terminal import plain_console
from cardtable.tournament.plan import Entrant
from cardtable.tournament.play import PlayedSet, Postponed
from cardtable.tournament.session import Session
from cardtable.tournament.specs import parse_bot
from cardtable.tournament.stats.standings import standings_of
from cardtable.tournament.stats.tally import Tally
from cardtable.tournament.verify import verify
from tests.tournament.support import HERE, by_name, game_rows, play

THREE = ["a=heuristic", "b=random", "c=random"]


def verified(out):
    return verify(ResultsFolder(out)).problems == []


def test_a_late_bot_catches_up_and_the_others_games_still_count(server, tmp_path, capsys):
    before = play(server, tmp_path, bots=THREE, sets=6)
    after = play(server, tmp_path, bots=["late=random", *THREE[::-1]], sets=6)

    assert "late is new" in capsys.readouterr().err
    assert (after["sets"], by_name(after)["late"]["sets"]) == (9, 3)
    assert [bot["rank"] for bot in after["bots"]] == sorted(bot["rank"] for bot in after["bots"])
    met = {frozenset([pair["bot"], pair["opponent"]]): pair["sets"] for pair in after["pairs"]}
    assert met == {frozenset(pair): 2 for pair in combinations("abc", 2)} | {
        frozenset(["late", bot]): 1 for bot in "abc"
    }
    assert after["secret"] == before["secret"] != after["rounds"][1]["secret"]
    assert play(server, tmp_path, bots=[*THREE, "late=random"], sets=6) == after
    assert verified(tmp_path)


@pytest.mark.slow
def test_an_edited_bot_starts_again_as_a_new_version(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out, table = tmp_path / "out", {"game": "spades", "preset": "partnership", "seats": 4}

    def run_bidding(tricks):
        (tmp_path / "entry.py").write_text(
            "def choose(view, table):\n"
            "    cards = view['legal']['cards']\n"
            f"    return {{'card': cards[0]}} if cards else {{'tricks': {tricks}}}\n"
        )
        bots = ["heuristic", "python:entry.py:choose"]
        return by_name(play(None, out, **table, rules={"max_hands": 1}, bots=bots, sets=2, jobs=1))

    old, new = run_bidding(1)["entry"], run_bidding(2)
    assert (new["entry"]["version"], new["entry"]["figures"]["averageBid"]) == (2, 2)
    assert (new["entry"]["sets"], new["heuristic"]["sets"]) == (2, 4)
    [earlier] = new["entry"]["earlierVersions"]
    assert earlier["codeHash"] == old["codeHash"] != new["entry"]["codeHash"]
    page = (out / "bots" / "entry.html").read_text()
    assert old["codeHash"] in page and new["entry"]["codeHash"] in page
    assert {row["seat0_bot"] for row in game_rows(out)} == {
        "heuristic",
        "entry (version 1)",
        "entry",
    }
    assert verified(out)


def test_a_sequential_test_starts_again_for_a_new_version(server, tmp_path):
    test = {"sprt": "0,300", "sets": None, "seed": "1"}
    first = play(server, tmp_path, bots=["new=heuristic", "random"], **test)
    assert first["sprt"]["accepted"] == "H1"
    assert play(server, tmp_path, bots=["new=heuristic", "random"], **test) == first
    second = play(server, tmp_path, bots=["new=random", "random"], **test)
    assert (second["sprt"]["bot"], second["sprt"]["accepted"]) == ("new", "H0")
    assert verified(tmp_path)


def test_a_bot_that_is_left_out_keeps_its_place_until_it_is_withdrawn(server, tmp_path):
    before = play(server, tmp_path, bots=THREE, sets=6)
    absent = play(server, tmp_path, bots=THREE[:2], sets=6)
    assert by_name(absent)["c"] == by_name(before)["c"] | {"absent": True}
    assert absent["sets"] == 6

    after = play(server, tmp_path, bots=THREE, sets=6, withdraw=["c"])
    assert (set(by_name(after)), after["sets"]) == ({"a", "b"}, 6)
    assert after["withdrawn"] == [{"bot": "c", "sets": 4}]
    assert "c was withdrawn" in (tmp_path / "report.html").read_text()
    assert not (tmp_path / "bots" / "c.html").exists()
    assert Counter(row["counted"] for row in game_rows(tmp_path)) == {"1": 12, "0": 8}
    assert play(server, tmp_path, bots=THREE, sets=6) == after
    assert verified(tmp_path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"withdraw": ["d"]}, "--withdraw names 'd', which is not in the field. Give a, b or c"),
        ({"replay_forfeits": ["d"]}, "--replay-forfeits names 'd'"),
        ({"withdraw": ["a", "b"]}, "at least two bots"),
        ({"withdraw": ["a"], "overwrite": True}, "change earlier results"),
    ],
)
def test_a_mistaken_change_is_refused_and_changes_nothing(server, tmp_path, options, words):
    play(server, tmp_path, bots=THREE, sets=1)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(BadInput, match=words):
        play(server, tmp_path, bots=THREE, sets=1, **options)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == files


class Stage:
    """Runs sessions whose games are made up: the lower number always wins."""

    def __init__(self, out, bots, **flags):
        self.folder, self.bots = ResultsFolder(out), bots
        self.flags = {"game": "stortok", "seats": 2, "sets": 12, "out": str(out)} | flags
        self.seeds = []

    def run(self, forfeits=(), down=None, stop_at=None, **flags):
        options = read_options(None, self.flags | {"bots": self.bots} | flags)

        async def play_set(assignment):
            self.seeds.append(assignment.opening.seed)
            if assignment.number == stop_at:
                raise InterruptedError
            if down in assignment.seatings[0]:
                return Postponed(assignment.number, down)
            games = [made_up(each, assignment.number in forfeits) for each in assignment.seatings]
            return PlayedSet(SetOutcome(number=assignment.number, games=games), [])

        bots, asked = list(map(parse_bot, self.bots)), planning.settings_of(options)
        with self.folder.locked():
            session = Session.open(
                options, asked, bots, self.folder, plain_console(), overwrite=False
            )
            try:
                asyncio.run(session.play(play_set, 1))
            except* InterruptedError:
                pass
        return standings_of(session.tally).model_dump(mode="json")


def made_up(seating, first_bot_forfeits):
    fault = Fault(cause="crash", detail="") if first_bot_forfeits else None
    seats = [
        SeatOutcome(bot=bot, points=-bot, won=False, lost=False, forfeit=None if bot else fault)
        for bot in seating
    ]
    return GameOutcome(end="", seats=seats)


def test_forfeited_sets_are_replayed_by_the_same_bots_with_new_deals(tmp_path):
    stage = Stage(tmp_path, THREE)
    assert by_name(stage.run(forfeits=range(4)))["a"]["forfeits"] == 4
    stage.run(replay_forfeits=["a"], forfeits=[13], stop_at=14)
    # The same command resumes, and does not excuse the new forfeits too.
    after = stage.run(replay_forfeits=["a"])

    assert after["forfeitsReplayed"] == [{"bot": "a", "sets": 2}]
    assert (after["sets"], by_name(after)["a"]["forfeits"]) == (12, 2)
    plan = stage.folder.read_plan()
    assert list(map(plan.line_up, plan.rematches[0].sets)) == [plan.line_up(13), plan.line_up(14)]
    assert len(set(stage.seeds)) == 14


def test_a_bystander_gets_no_figure_from_a_game_that_another_forfeits(tmp_path):
    results = Stage(tmp_path, THREE, seats=3).run(forfeits=range(5))
    b, c = (by_name(results)[name] for name in "bc")
    [pair] = [each for each in results["pairs"] if "a" not in (each["bot"], each["opponent"])]
    assert (b["score"], c["score"], pair["score"], pair["sets"]) == (0.5, 0, 1, 8)


def test_the_others_go_on_without_a_bot_that_stays_down_and_it_catches_up_later(tmp_path):
    stage = Stage(tmp_path, THREE)
    first = stage.run(down=2)
    assert first["complete"] and by_name(first)["c"]["absent"]
    assert [by_name(first)[name]["sets"] for name in "abc"] == [8, 8, 0]
    assert by_name(stage.run())["c"]["sets"] == 8
    with pytest.raises(TournamentError, match="b is down"):
        Stage(tmp_path / "two", THREE[:2]).run(down=1)


def test_a_bot_that_cannot_forget_never_sees_a_deal_twice_even_after_an_interruption(
    tmp_path, capsys
):
    stage = Stage(tmp_path, ["a=heuristic", "far=remote"], game="spades", seats=4, seed="same")
    stage.run(stop_at=5)
    results = stage.run()

    assert "one seat, with heuristic in the seats left over" in capsys.readouterr().out
    assert results["games"] == 12 < len(stage.seeds) == len(set(stage.seeds))
    for outcome in stage.folder.read_sets():
        assert sorted(seat.bot for seat in outcome.games[0].seats) == [FILLER, FILLER, 0, 1]


def test_the_guides_settings_are_valid(tmp_path):
    guide = (HERE.parents[1] / "docs" / "competition.md").read_text()
    (tmp_path / "class.toml").write_text(re.findall(r"```toml\n(.*?)```", guide, re.S)[1])
    assert planning.settings_of(read_options(tmp_path / "class.toml", {})).rules["maxHands"] == 4


def entrants(names):
    return [Entrant(name=str(name), spec="random", isolated=True) for name in names]


def planned(bots, **flags):
    options = read_options(None, {"game": "spades", "bots": THREE} | flags)
    return planning.first_plan(planning.settings_of(options), entrants(range(bots)), options)


@pytest.mark.parametrize(
    ("bots", "preset", "sets", "meetings"),
    [
        (2, "partnership", 100, "100 sets"),
        (12, "partnership", 1980, "30 sets"),
        (12, "classic", None, "30 to 3"),
        (40, "partnership", None, "10 to 11 sets"),
    ],
)
def test_the_default_number_of_sets_suits_the_field(bots, preset, sets, meetings):
    plan = planned(bots, preset=preset)
    assert sets in (None, plan.sets)
    assert f"each pair will have met in {meetings}" in list(forecast(Tally(plan)))[-1]


@settings(max_examples=40, deadline=None)
@given(
    st.sampled_from(["classic", "partnership"]),
    st.integers(1, 40),
    st.lists(st.sets(st.integers(0, 6), min_size=2), min_size=1, max_size=4),
)
def test_after_any_changes_every_bot_has_its_quota_and_nothing_is_left(preset, sets, fields):
    plan = planned(3, preset=preset, sets=sets)
    for names in fields:
        plan = field.with_entrants(plan, entrants(sorted(names)))
        if added := rounds.next_round(plan, "secret"):
            plan = plan.changed(rounds=(*plan.rounds, added))
        assert rounds.next_round(plan, "secret") is None
        held = Counter(bot for line_up in rounds.counted_line_ups(plan) for bot in set(line_up))
        assert all(held[bot] >= 2 * sets // len(plan.ranked) - 2 for bot in rounds.field_of(plan))
