import io
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardtable.cli.terminal.record_files import read_record
from cardtable.engine import records

FIXTURES = Path(__file__).parent / "fixtures"
# A server's REST response, and a tournament's file. Never rewrite them: users have their like.
SPADES, STORTOK = FIXTURES / "format-1-spades.json", FIXTURES / "format-1-stortok.json"
TEXT = SPADES.read_text("utf-8").strip()
RECORD = json.loads(TEXT)["record"]
MOVES, RESULT, DECK = RECORD["moves"], RECORD["result"], RECORD["decks"][0]["cards"]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        if isinstance(content, dict):
            content = json.dumps(content)
        path = tmp_path / "game.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    ("path", "moves"),
    [(SPADES, 169), (STORTOK, 119), (FIXTURES / "format-2-stortok-aborted.json", 10)],
)
def test_a_released_format_verifies(replay, path, moves):
    status, out, err = replay(path, "--verify")
    assert (status, err) == (0, "")
    assert f"verified: {moves} legal moves" in out


def test_a_game_is_shown_with_every_card_face_up(replay):
    lines = replay(SPADES).out.splitlines()
    assert "  Nörd         2♣ 9♣ 7♦ 8♦ Q♦ 5♥ 8♥ 10♥ Q♥ K♥ 3♠ 4♠ 8♠" in lines
    assert sum(line.endswith(" won") for line in lines) == 3 * 13
    assert sum("Nörd K♥ (by the clock)" in line for line in lines) == 1
    assert {"Nörd bid 12 and won 3: -120, now -120.", "Nörd bid blind 6"} <= set(lines)
    assert lines[-1] == "Heuristic 2 won the game."
    assert "random K♥ (drew J♠), heuristic (0) picked up K♥\n" in replay(STORTOK).out


@pytest.mark.parametrize(
    "content",
    [
        RECORD,
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(RECORD, indent=2).replace("\n", "\r\n"),
        {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", key): RECORD[key] for key in RECORD},
    ],
    ids=["bare", "byte-order mark", "UTF-16", "CRLF", "snake_case"],
)
def test_other_ways_of_saving_it_read_the_same(replay, saved, content):
    assert replay(saved(content)) == replay(SPADES)


def test_a_bots_move_for_a_player_is_marked(replay, saved):
    shown = replay(saved(RECORD | {"awayMoves": [6]})).out
    assert shown.count("(by a bot)") == shown.count("8♣ (by a bot)") == 1


def test_standard_input(replay, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert replay("-") == replay(SPADES)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"seed": "another"}, "do not match its commitment"),
        ({"salt": "00" * 16}, "do not match its commitment"),
        ({"commitment": ""}, "do not match its commitment"),
        ({"decks": [{"cards": DECK[::-1]}]}, "do not match its commitment"),
        ({"decks": [{"cards": DECK[1:]}]}, "Deck 1 must hold .* lacks QS"),
        ({"salt": "pepper"}, "salt is not hexadecimal"),
        ({"creatorChoseCards": False}, "has stacked decks, but"),
        ({"moves": MOVES.replace("2C 8C", "2C AS", 1)}, "Move 6, 'AS' by seat 1, .* follow suit"),
        ({"moves": MOVES.replace("8C", "pass", 1)}, "Move 6, .* not a move"),
        ({"moves": MOVES[:-3]}, "stop after move 168, before the game is over"),
        ({"moves": MOVES + " AS"}, "ends at move 169, but it has 170"),
        ({"moves": "4" + MOVES[1:]}, r"result has points \[-200, 84, 92, 80\], but"),
        ({"result": RESULT | {"winners": [0]}}, r"has winners \[0\], but .* winners \[2\]"),
        ({"result": RESULT | {"forfeitedSeat": 0}}, "forfeited_seat 0, but .* no forfeited_seat"),
        ({"result": None}, "no result"),
        (
            {"moves": "3", "result": {"reason": "END_REASON_TIMEOUT", "forfeitedSeat": 0}},
            "seat 0 forfeited, which it could not have",
        ),
        ({"awayMoves": [170]}, "awayMoves should be numbers of moves, from 1 to 169"),
        ({"started": False}, "play never started"),
        ({"firstDealer": 4}, "firstDealer must be from 0 to 3"),
        ({"firstDealer": "north"}, "damaged.* firstDealer"),
        ({"players": RECORD["players"][1:]}, "players are missing, or not one a seat"),
        ({"spades": None}, "names no game"),
        ({"spades": {"maxHands": 0}}, "maxHands must be"),
        ({"format": 99, "novelty": 1}, "format 99, from a newer release"),
        ({"spades": None, "hearts": {}}, "unknown field, 'hearts'.* newer release"),
        ({"spades": {"firstLead": "FIRST_LEAD_NEW"}}, "unknown value, 'FIRST_LEAD_NEW'.* newer"),
        ({"result": RESULT | {"reason": 99}}, "a value from a newer release"),
        ({"format": None}, "format is missing"),
        ({"sead": "x"}, "unknown field, 'sead'"),
    ],
)
def test_an_edit_is_named(replay, saved, edit, cause):
    status, out, err = replay(saved(RECORD | edit), "--verify")
    assert (status, out) == (1, "")
    assert re.search(f"game.json: .*{cause}", err), err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "is empty"),
        (TEXT[:900], "cut short"),
        (TEXT[:-2], "cut short"),
        (TEXT.replace('"seed":', '"seed"'), "not JSON at line 1, column"),
        (TEXT + TEXT, "not JSON at line 1, .* Extra data"),
        ("<html>Bad gateway</html>", "not JSON"),
        (TEXT.encode("cp1252"), "not UTF-8"),
        (TEXT.replace('"seed":', '"seed":"a","seed":'), "'seed' twice"),
        ("[" * 100_000, "nests too deeply"),
        ("9" * 5000, "number too long"),
        ("[]", "not a record"),
        ({"view": {}}, "not a record"),
        ({"error": {"message": "The game is not over."}}, "server's error.*not over"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_damage_is_named(replay, saved, content, cause):
    status, out, err = replay(saved(content))
    assert (status, out) == (1, "")
    assert re.search(cause, err), err


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("seat"), inner),
    max_leaves=4,
)


@given(st.sampled_from(sorted(RECORD)), JSON)
def test_no_value_of_any_field_crashes_the_check_or_changes_the_cards_unnoticed(field, value):
    file = io.BytesIO(json.dumps(RECORD | {field: value}).encode())
    try:
        match = records.verify(read_record(file))
    except records.BadRecord:
        return
    assert (match.seed, match.result.points) == (RECORD["seed"], RESULT["points"])


def test_a_message_with_a_newer_releases_field_is_refused():
    record = read_record(io.BytesIO(TEXT.encode()))
    record.spades.MergeFromString(b"\xc0\x3e\x01")
    with pytest.raises(records.BadRecord, match="newer release"):
        records.replay(record)


def test_the_commitment_seen_at_the_start(replay):
    assert replay(SPADES, "--commitment", RECORD["commitment"].upper()).status == 0
    for other in ("0" * 64, ""):
        status, _, err = replay(SPADES, "--commitment", other)
        assert status == 1 and "is not the one given" in err


@pytest.mark.parametrize("flags", [(), ("--verify",)])
def test_a_records_text_cannot_command_the_terminal(replay, saved, flags):
    players = [player | {"name": "[red]\x1b[2J\u202e"} for player in RECORD["players"]]
    status, out, _ = replay(saved(RECORD | {"players": players, "gameId": "\x1b]0;\x07"}), *flags)
    assert status == 0 and r"[red]\x1b[2J" in out
    assert out.replace("\n", "").isprintable()


def test_a_tournaments_folder_is_checked_past_a_bad_record(replay, tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "records")
    (tmp_path / "standings.json").write_text("{}")
    (tmp_path / "records" / "000001-1.json").write_text("")
    status, out, err = replay(tmp_path, "--verify")
    good = len(list(FIXTURES.glob("*.json")))
    assert (status, out.splitlines()[-1]) == (1, f"{good} of {good + 1} records verified.")
    assert err.endswith("000001-1.json: It is empty.\n")


def test_mistakes_in_the_command(replay, tmp_path):
    for arguments, advice in [
        ([tmp_path / "absent"], "add --server"),
        ([tmp_path], "no .json files"),
        ([FIXTURES, "--commitment", "00"], "for one game"),
        ([SPADES, "--save", tmp_path / "no" / "file"], "folder that exists"),
        (["id", "--server", "127.0.0.1:1"], "CARDTABLE_TOKEN"),
    ]:
        status, _, err = replay(*arguments)
        assert status == 2 and advice in err


def test_a_saved_game_with_jokers_and_passing_verifies_and_shows_its_passes(replay):
    path = FIXTURES / "format-2-spades-jokers.json"
    assert "verified: 60" in replay(path, "--verify").out
    shown = replay(path).out
    assert "exchange 2 cards" in shown and "BJ" in shown and "passed a card" not in shown
