import re
import signal
from contextlib import ExitStack, closing

import pytest

from cardtable.client import Client, NotFound
from tests.cli.command import run_here
from tests.cli.players import Player

# With this seed, seat 0 holds 4C 5C 9C 6D JD 4H 5H 9H KH 2S 3S 4S KS, and seat 2 leads.
KNOWN_HAND = ["spades", "--seed", "example", "--rule", "max_hands=1"]
INVITATION = r"cardtable play join (\S+/(\w+)/\S+)\s"


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(closing(Player(*args, **kwargs)))


@pytest.fixture
def sit(start, server):
    return lambda *args, **kwargs: start(*args, "--server", server.grpc_address, **kwargs)


@pytest.fixture
def client(server):
    with Client(server.grpc_address) as client:
        yield client


def test_a_whole_game_on_a_private_server_is_saved(start, tmp_path, capsys):
    player = start(*KNOWN_HAND, "--save", tmp_path / "game.json")
    player.type("many", "14", "rules", "score", "hint", "3", "as", "kh", "", "9", "auto")
    assert player.wait() == 0
    for expected in [
        "Your cards: 4♣ 5♣ 9♣ 6♦ J♦ 4♥ 5♥ 9♥ K♥ 2♠ 3♠ 4♠ K♠\n",
        "Type a number from 0 to 13",
        "Bid from 0 to 13, not 14",
        "Scoring. A bid made scores 10",
        "Nothing has been scored",
        r"Hint: \d",
        "You bid 3",
        "You may play: 4♣ 5♣ 9♣\n",
        "You do not hold AS",
        "you must follow suit",
        "You have a choice",
        "You 9♣",
        r"You bid 3 and won \d",
        "won the game",
    ]:
        player.expect(expected)
    assert b"\x1b" not in player.raw
    assert "verified: 56" in run_here(capsys, "replay", tmp_path / "game.json", "--verify").out


@pytest.mark.slow
def test_banks_are_shown_and_the_host_forfeits_a_seat(sit):
    player = sit(*KNOWN_HAND, "--bank", "3600", "--increment", "600")
    player.type("3", "forfeit 2")
    assert player.wait() == 0
    for expected in ("Score +Time", "1h (09|10)m", "Crow forfeited, by the host's ruling"):
        player.expect(expected)


def test_a_blind_nil_passes_cards_in_a_game_with_jokers(sit):
    rules = ["--rule", "max_hands=1", "--rule", "start.scores=0,100,0,100"]
    player = sit("spades", "--preset", "jokers", "--seed", "example", "--bot", "random", *rules)
    player.type("yes", "qs", "Little Joker", "pass 2s", "rules", "quit")
    player.wait()
    for expected in [
        "Bid a blind nil, for 200 points either way",
        "You and Crow exchange 2 cards",
        "Top spades: BJ★ LJ★ 2♦ 2♠ A♠",
        "Your cards: 5♣ 6♣ 10♣ 7♦ Q♦ 6♥ 7♥ J♥ 4♠ 5♠ 6♠ 2♠ LJ★\n",
        r"Pass a card to your partner \(1 of 2\)",
        "You do not hold QS: pass 5C,",
        r"\(2 of 2\)",
        r"You passed: LJ★ 2♠ +You got: \S+ \S+\n",
        "Passing. A blind nil bidder gives the partner 2 cards",
    ]:
        player.expect(expected)


def test_stortok_in_a_terminal_without_unicode(sit):
    flags = ["--seats", 5, "--preset", "Traditional", "--rule", "deals=2", "--name", "Åsa"]
    player = sit("stortok", *flags, env={"PYTHONIOENCODING": "ascii"})
    player.type("up", "auto")
    player.expect(r"You picked up \w+[CDHS]\n")
    player.expect("The Stortok of deal 2")
    assert player.wait() == 0 and player.raw.isascii()


def test_a_terminal_is_redrawn_in_colour_and_given_back(sit):
    player = sit(*KNOWN_HAND, "--bot-delay", 0, "--clock", 600, window=(24, 80))
    player.expect(r"│4♣ │5♣ │9♣ │6♦ │[^$]*How many tricks .* \d+ s left")
    player.type("help")
    player.expect("Press Enter to go back")
    player.type("", "3")
    player.expect(r"│4♣ │5♣ │9♣ │╭───[^$]*♣ was led")
    player.type("resign")
    player.expect("You resigned")
    assert player.wait() == 0
    assert re.search(rb"\x1b\[\?1049h.*\x1b\[1;91mK\xe2\x99\xa5.*\x1b\[\?1049l", player.raw, re.S)


@pytest.mark.slow
def test_friends_play_a_game_through(sit, start):
    host = sit("stortok", "--seats", 3, "--friends", 1, "--name", "Host")
    friend = start("join", host.expect(INVITATION)[1], "--name", "[bold]Friend")
    host.expect(r"\[bold\]Friend took seat 1")
    for player in (host, friend):
        player.type("auto")
    losers = [player.expect(r"(\S+) lost the game")[1] for player in (host, friend)]
    assert losers in (["You", "Host"], ["[bold]Friend", "You"], ["Badger", "Badger"])
    assert (host.wait(), friend.wait()) == (0, 0)


@pytest.mark.slow
def test_the_host_manages_seats_and_a_leaver_is_replaced(sit, start, client):
    host = sit("spades", "--friends", 2, "--bot", "random", "--plain", window=(24, 80))
    invitation, game_id = host.expect(INVITATION).groups()
    friend = start("join", invitation, "--seat", 2, "--name", "Friend")
    host.expect("Friend took seat 2")
    host.type("3", "start")
    host.expect("Play has not begun")
    host.expect("How many tricks")
    assert client.get_view(game_id).players[1].bot == "random"
    host.type("reopen 0", "reopen 2")
    host.expect("Type reopen and another seat: 1, 2, 3")
    friend.expect("taken your seat back")
    assert friend.wait() == 1

    friend = start("join", invitation)
    friend.expect("You have seat 2")
    friend.process.send_signal(signal.SIGHUP)
    assert friend.wait() == 130
    host.expect("Heuristic 2 took seat 2")
    host.type("quit")
    assert host.wait() == 0
    with pytest.raises(NotFound):
        client.get_view(game_id)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--plain"]], ids=["redrawn", "plain"])
def test_a_guest_follows_a_pause_comes_back_and_leaves_a_locked_seat(start, server, client, flags):
    seats = [{"open": True}, {}, {}]
    game = client.new_game("spades", seats=seats, paused=True, lock_seats=True)
    game_id, host = game.game_id, game.host_token
    invitation = f"{server.grpc_address}/{game_id}/{game.invite_code}"
    guest = start("join", invitation, *flags, window=(24, 80))
    guest.expect("The game is paused")
    guest.type("back")
    guest.expect("You are not away")
    client.set_away(game_id, host, seat=0)
    guest.expect("You went away")
    client.pause_game(game_id, host, paused=False)
    guest.expect("Type back to play again")
    guest.type("back")
    guest.expect("You came back")
    guest.type("quit")
    guest.expect("only the host can have a bot play for you")
    assert guest.wait() == 0 and not client.get_view(game_id).players[0].away


@pytest.mark.slow
def test_a_private_table_closes_when_its_host_leaves(start):
    host = start("stortok", "--seats", 2, "--friends", 1, "--listen", "127.0.0.1")
    friend = start("join", host.expect(INVITATION)[1])
    host.expect(r"http://127\.0\.0\.1:\d+/#/join/")
    friend.expect("You have seat 1")
    host.end_input()
    host.expect("the table is closed")
    friend.expect("The table was closed")
    assert (host.wait(), friend.wait()) == (0, 1)


def test_the_levels_listed_are_the_servers(capsys, server, client):
    out = run_here(capsys, "play", "--list", "--server", server.grpc_address).out
    offered = [bot.name for game in client.list_rules().games for bot in game.bots]
    assert re.findall(r"--bot (\w+)", out) == offered


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--seats 3", 2, "Name a game"),
        ("hearts", 2, "spades, stortok"),
        ("spades --preset cutthroat", 2, "Choose classic, partnership, "),
        ("spades --seats 5", 2, "3 or 4 seats"),
        ("spades --rule target_score", 2, "KEY=VALUE"),
        ("spades --rule deals=2", 2, "no rule 'deals'"),
        ("spades --bot genius", 2, "Choose random"),
        ("stortok --seats 2 --bot random --bot random", 2, "Give fewer"),
        ("spades --friends 4", 2, "0 to 3 friends"),
        ("spades --clock 0", 2, "clock"),
        ("spades --bot-delay nan", 2, "seconds"),
        ("spades --listen 127.0.0.1", 2, "cannot go with --server"),
        ("spades --save absent/game.json", 2, "folder that exists"),
        ("spades --ca-cert absent.pem", 1, "absent.pem: No such file"),
        ("join nonsense", 2, "HOST:PORT/GAME_ID/INVITE_CODE"),
        (f"join 127.0.0.1:1/{'0' * 34}/code", 1, "game"),
    ],
)
def test_a_mistake_gets_one_clear_line(capsys, server, arguments, status, message):
    outcome = run_here(capsys, "play", *arguments.split(), "--server", server.grpc_address)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err


def test_listen_needs_an_address_without_a_port(capsys):
    status, _, err = run_here(capsys, "play", "spades", "--listen", "127.0.0.1:50051")
    assert status == 2 and "--listen needs an address of this machine" in err
