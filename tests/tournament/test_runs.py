"""Whole tournaments, in workers and on a real server, and the files that they leave."""

import json
from collections import Counter, defaultdict
from itertools import permutations

import pytest

from cardtable.client import Client, NotFound
from cardtable.engine.match import Match
from cardtable.engine.records import verify
from cardtable.engine.registry import GAMES
from cardtable.tournament.errors import BadInput
from tests.support.server_process import ServerProcess
from tests.tournament.support import STARTERS, by_name, play, records, scripted

TABLES = [
    (name, preset.name, seats)
    for name, game in GAMES.items()
    for preset in game.describe().presets
    for seats in preset.seat_counts
]
PASSING_FROM_BEHIND = {"max_hands": 2, "nil_pass": 1, "start.scores": "150,0,150,0"}


def replayed(record):
    game = record.WhichOneof("game")
    match = Match(game, getattr(record, game), seats=len(record.players), seed=record.seed)
    for word in record.moves.split():
        match.play(word)
    return match


@pytest.mark.slow
@pytest.mark.parametrize(("game", "preset", "seats"), TABLES)
def test_standings_at_every_table_agree_with_the_records(server, tmp_path, game, preset, seats):
    rules = {"max_hands": 1} if game == "spades" else {}
    bots = ["heuristic", "random", "heuristic"]
    table = {"game": game, "preset": preset, "seats": seats, "rules": rules}
    results = play(server, tmp_path, **table, bots=bots, sets=2)

    won, lost_seats, games = defaultdict(list), defaultdict(list), records(tmp_path)
    for record in games:
        assert replayed(record).result == record.result
        names, points = [player.name for player in record.players], record.result.points
        for seat, other in permutations(range(seats), 2):
            if names[seat] != names[other]:
                ahead, level = points[seat] > points[other], points[seat] == points[other]
                won[names[seat]].append(ahead + level / 2)
        for seat, name in enumerate(names):
            lost_seats[name].append(seat in record.result.losers)
    assert results["moves"] == sum(len(record.moves.split()) for record in games)
    assert len({record.seed for record in games}) == results["sets"] == 2
    for name, bot in by_name(results).items():
        assert bot["score"] == pytest.approx(sum(won[name]) / len(won[name]))
        assert bot["lossRate"] == pytest.approx(sum(lost_seats[name]) / len(lost_seats[name]))
        assert bot["games"] == sum(name in [p.name for p in record.players] for record in games)
    with Client(server.grpc_address) as client, pytest.raises(NotFound):
        client.get_view(games[0].game_id)


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        {"seats": 3, "rules": {"deals": 2}},
        {"game": "spades", "preset": "jokers", "seats": 4, "rules": PASSING_FROM_BEHIND},
    ],
    ids=["stortok", "spades"],
)
def test_workers_and_a_server_give_the_same_standings_records_and_messages(server, tmp_path, table):
    logs = tmp_path / "logs"
    logs.mkdir()
    bots = ["heuristic", "random", scripted("none", logs), "quitter=cmd:false"]

    def run(referee, out):
        results = play(referee, out, **table, bots=bots, sets=6, seed="same", trust="all")
        games, sent = records(out), []
        for record in games:
            verify(record)
            for unique in ("game_id", "salt", "commitment", "create_time", "end_time"):
                assert getattr(record, unique)
                record.ClearField(unique)
        for log in logs.iterdir():
            sent += [json.loads(line) | {"id": 0} for line in log.read_text().splitlines()[1:]]
            log.unlink()
        # A seat that was never asked gets a result only if its process happens to be running.
        asked = {message["table"] for message in sent if message["type"] == "move"}
        assert asked and by_name(results)["quitter"]["forfeits"]
        return results, games, {json.dumps(each) for each in sent if each["table"] in asked}

    assert run(None, tmp_path / "workers") == run(server, tmp_path / "server")


def test_spades_figures_agree_with_the_score_sheets(server, tmp_path):
    table = {"game": "spades", "preset": "partnership", "seats": 4, "rules": {"max_hands": 3}}
    results = play(server, tmp_path, **table, sets=3, seed="figures")
    hands = [
        (hand.bids[player.seat].tricks, hand.tricks_won[player.seat], hand.sides[player.seat % 2])
        for record in records(tmp_path)
        for hand in replayed(record).view(score_sheet=True).spades.score_sheet
        for player in record.players
        if player.name == "random"
    ]
    nils = [tricks == 0 for bid, tricks, _ in hands if bid == 0]
    made = [side.contract_made for *_, side in hands if side.contract]
    figures = by_name(results)["random"]["figures"]
    assert figures["nilsBid"] == pytest.approx(len(nils) / len(hands))
    assert figures["nilsMade"] == pytest.approx(sum(nils) / len(nils))
    assert figures["bidsMade"] == pytest.approx(sum(made) / len(made))
    assert figures["bagsPerHand"] == pytest.approx(sum(s.new_bags for *_, s in hands) / len(hands))


def test_no_process_sees_a_seed_twice_or_anything_that_names_a_game(tmp_path, monkeypatch):
    secret, logs, out = "a secret of some length", tmp_path / "logs", tmp_path / "out"
    monkeypatch.setenv("CARDTABLE_TOURNAMENT_SECRET", secret)
    logs.mkdir()
    table = {"game": "spades", "preset": "classic", "seats": 4, "rules": {"max_hands": 1}}
    bots = ["heuristic", scripted("none", logs)]
    results = play(None, out, **table, bots=bots, sets=6, trust="all")

    games = records(out)
    seed_dealing = {
        tuple(Match("spades", seed=record.seed).view(seat).hand): record.seed
        for record in games
        for seat in range(4)
    }
    unspeakable = [secret, "etag", "token", "heuristic"]
    unspeakable += [text for game in games for text in (game.seed, game.game_id, game.commitment)]
    tables = Counter()
    for log in logs.glob("*.log"):
        environment, *lines = log.read_text().splitlines()
        assert secret not in environment
        lines = [line for line in lines if '"table":"check"' not in line]
        assert not [text for text in unspeakable if text in "".join(lines)]
        bids = [message for message in map(json.loads, lines) if message["view"]["legal"]["bids"]]
        seeds = [seed_dealing[tuple(message["view"]["hand"])] for message in bids]
        assert len(seeds) == len(set(seeds))
        tables.update(message["table"] for message in bids)
        assert sum('"type":"result"' in line for line in lines) == len(bids)
    assert list(tables.values()) == [1] * 2 * len(games)
    assert results["secret"] not in (None, secret) and not results["seedGuessable"]


@pytest.mark.slow
def test_the_published_secret_repeats_a_run_and_no_other_does(server, tmp_path):
    first = play(server, tmp_path / "first")
    again = play(server, tmp_path / "again", seed=first["secret"])
    assert not first["seedGuessable"] and again == first | {"seedGuessable": True}
    assert "guessable" in (tmp_path / "again" / "report.html").read_text()
    assert "guessable" not in (tmp_path / "first" / "report.html").read_text()
    assert play(server, tmp_path / "other")["secret"] != first["secret"]


def test_a_bot_against_itself_ties_every_set_and_is_still_uncertain(server, tmp_path):
    starter = STARTERS / "starter.py"
    results = play(server, tmp_path, bots=[f"python:{starter}:choose", f"cmd:python3 {starter}"])
    for bot in results["bots"]:
        assert (bot["score"], bot["elo"], bot["forfeits"]) == (0.5, 0, 0)
        assert bot["scoreInterval"][0] < 0.4 and bot["eloInterval"][1] > 10


@pytest.mark.slow
def test_a_python_bot_may_print_and_its_chance_repeats(server, tmp_path):
    (tmp_path / "chancy.py").write_text(
        "import random\n"
        "def choose(view, table):\n"
        "    print('thinking at', table)\n"
        "    cards = view['legal']['cards']\n"
        "    return {'card': random.choice(cards)} if cards else {'pickUp': True}\n"
    )
    options = {"bots": ["random", f"python:{tmp_path}/chancy.py:choose"], "seed": "1"}
    first = play(server, tmp_path / "first", **options)
    assert by_name(first)["chancy"]["forfeits"] == 0
    assert play(server, tmp_path / "again", **options, concurrency=1) == first


@pytest.mark.slow
def test_a_sequential_test_stops_at_the_same_set_however_it_is_run(server, tmp_path):
    options = {"sprt": "0,150", "sets": None, "seed": "1"}
    results = play(None, tmp_path / "a", **options, concurrency=8)
    assert results["sprt"]["accepted"] == "H1" and results["complete"] and results["sets"] < 50
    assert play(server, tmp_path / "b", **options, concurrency=1) == results
    reverse = play(server, tmp_path / "c", **options, concurrency=2, bots=["random", "heuristic"])
    assert reverse["sprt"]["accepted"] == "H0"


def test_bots_that_have_not_played_yet_have_no_estimates(server, tmp_path):
    results = play(server, tmp_path, bots=["random"] * 5, sets=1)
    assert [bot["score"] is None for bot in results["bots"]] == [False, False, True, True, True]


@pytest.mark.slow
def test_an_api_key_comes_from_the_environment(tmp_path, monkeypatch):
    key = "a key that is long enough".replace(" ", "-")
    with ServerProcess(api_keys=key) as server:
        with pytest.raises(BadInput, match="needs an API key"):
            play(server, tmp_path)
        monkeypatch.setenv("CARDTABLE_API_KEY", "wrong")
        with pytest.raises(BadInput, match="refused the API key"):
            play(server, tmp_path)
        monkeypatch.setenv("CARDTABLE_API_KEY", key)
        assert play(server, tmp_path)["complete"]
