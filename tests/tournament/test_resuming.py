"""One seed gives one result: played straight through, resumed, or in shards."""

import shutil
import signal
import subprocess

import psutil
import pytest

from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.merge import merge
from cardtable.tournament.plan import derived
from cardtable.tournament.verify import verify
from tests.support.ports import wait_until
from tests.tournament.support import (
    CARDTABLE,
    HERE,
    by_name,
    game_rows,
    has_ended,
    play,
    sets_written,
    standings,
)

# One worker, so that the shared tournaments are played once.
pytestmark = pytest.mark.xdist_group("resuming")

SETS = 16
RUN = {"sets": SETS, "seed": "again", "bots": ["heuristic", "random", "random"]}
FLAGS = [
    *("--game=stortok", "--preset=traditional", "--seats=2", "--move-time=60", "--seed=again"),
    *(f"--bot={bot}" for bot in RUN["bots"]),
]


@pytest.fixture(scope="module")
def straight(server, tmp_path_factory):
    out = tmp_path_factory.mktemp("straight")
    play(server, out, **RUN)
    return out


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("shard") for _ in range(3)]
    for part, out in enumerate(folders, 1):
        assert play(None, out, **RUN, jobs=1, shard=f"{part}/3")["secret"] is None
    return [ResultsFolder(out) for out in folders]


def assert_same(out, straight):
    assert (out / "standings.json").read_bytes() == (straight / "standings.json").read_bytes()

    def untimed(folder):
        return [[v for k, v in row.items() if "seconds" not in k] for row in game_rows(folder)]

    assert untimed(out) == untimed(straight)
    assert len(list((out / "records").iterdir())) == 2 * SETS


@pytest.mark.slow
def test_one_seed_gives_the_same_standings_twice(tmp_path, straight):
    play(None, tmp_path, **RUN, concurrency=5)
    assert_same(tmp_path, straight)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_stopped_run_resumes_and_leaves_no_process(server, tmp_path, stop):
    command = [*CARDTABLE, "tournament", *FLAGS, "--sets=9999", "--concurrency=1"]
    with subprocess.Popen([*command, f"--out={tmp_path}"], stdout=subprocess.DEVNULL) as runner:
        try:
            wait_until(lambda: sets_written(tmp_path) >= 2, "two sets", timeout=120)
            [worker] = psutil.Process(runner.pid).children()
        finally:
            runner.send_signal(stop)
    wait_until(lambda: has_ended(worker.pid), "the worker to end")
    if stop == signal.SIGTERM:
        assert runner.returncode == 130
        assert standings(tmp_path)["sets"] == sets_written(tmp_path)

    # However far it had got, it ends as a run that was never stopped.
    run = RUN | {"sets": sets_written(tmp_path) + 2}
    assert play(server, tmp_path, **run) == play(server, tmp_path / "reference", **run)


@pytest.mark.parametrize("bytes_lost", [1, 200, 3000])
def test_a_line_cut_short_is_played_again(server, tmp_path, straight, bytes_lost):
    out = shutil.copytree(straight, tmp_path / "out")
    (out / "sets.jsonl").write_bytes((out / "sets.jsonl").read_bytes()[:-bytes_lost])
    # A run that was killed has published nothing.
    plan = out / "tournament.json"
    plan.write_text(plan.read_text().replace('"published": true', '"published": false'))
    play(server, out, **RUN | {"seed": None})
    assert_same(out, straight)


@pytest.mark.slow
def test_three_merged_shards_give_the_same_standings(tmp_path, straight, shards):
    merge(shards[::-1], ResultsFolder(tmp_path))
    assert_same(tmp_path, straight)
    merge([*shards, shards[0]], ResultsFolder(tmp_path))
    assert_same(tmp_path, straight)


def test_a_merge_refuses_what_would_mislead(server, tmp_path, shards):
    out, stranger = ResultsFolder(tmp_path / "out"), ResultsFolder(tmp_path / "stranger")
    play(server, stranger.path, **RUN | {"seed": "other", "sets": 1})
    for folders, target, words in [
        (shards[::2], out, "5 of the 16 sets are missing, from shard 2/3"),
        ([*shards, stranger], out, "differ in seed"),
        ([*shards, ResultsFolder(tmp_path)], out, "not a results folder"),
        (shards, shards[0], "one of the folders to merge"),
        (shards, stranger, "another run's results"),
    ]:
        with pytest.raises(BadInput, match=words):
            merge(folders, target)
    assert not out.path.exists()
    partial = merge(shards[::2], out, partial=True)
    assert (partial.sets, partial.complete) == (11, False)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": "other"}, "differ in seed"),
        ({"rules": {"deals": 2}}, "differ in rules"),
        ({"shard": "1/2"}, "differ in shard"),
        ({"sets": 5}, "more than 5 sets"),
    ],
)
def test_a_folder_is_not_mixed_with_another_run(tmp_path, straight, change, words):
    out = shutil.copytree(straight, tmp_path / "out")
    with pytest.raises(BadInput, match=words):
        play(None, out, **RUN | change)
    assert_same(out, straight)


def test_overwrite_deletes_only_the_earlier_results(server, tmp_path, straight):
    out = shutil.copytree(straight, tmp_path / "out")
    (out / "records" / "mine.json").write_text("{}")
    (out / "logs").mkdir()
    for name in ("mine.log", "random.log"):
        (out / "logs" / name).touch()
    assert play(server, out, overwrite=True, sets=1)["games"] == 2
    assert [path.name for path in (out / "logs").iterdir()] == ["mine.log"]
    kept = sorted(path.name for path in (out / "records").iterdir())
    assert kept == ["000001-1.json", "000001-2.json", "mine.json"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with ResultsFolder(tmp_path).locked(), pytest.raises(BadInput, match="Another tournament"):
        play(None, tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("sets.jsonl", '"number":3,', '"number":2,', "Line 3"),
        ("sets.jsonl", '"number":3,', "\0\0\0", "Line 3"),
        ("tournament.json", '"format": 3', '"format": 4', "newer release"),
        ("tournament.json", '"stortok"', '"whist"', "the game 'whist', which this release"),
        ("tournament.json", '"openPile"', '"openStock"', "the rule openStock=False, which"),
        ("tournament.json", '"gauntlet"', '"swiss"', "the setting 'swiss', which"),
        ("tournament.json", "{", "", "damaged"),
    ],
)
def test_a_damaged_folder_is_named(tmp_path, straight, name, old, new, words):
    out = shutil.copytree(straight, tmp_path / "out")
    (out / name).write_text((out / name).read_text().replace(old, new))
    with pytest.raises(BadInput, match=words):
        play(None, out, **RUN)


def assert_no_new_set_comes_from(published, out, first_new_set):
    rows = [row for row in game_rows(out) if int(row["set"]) >= first_new_set]
    assert rows and not [
        row for row in rows if row["seed"] == derived(published, f"set {row['set']}")
    ]
    assert standings(out)["rounds"][-1]["secret"] not in (None, published)


@pytest.mark.parametrize("given", ["nothing", "a seed", "a variable"])
def test_added_sets_never_come_from_a_published_secret(server, tmp_path, monkeypatch, given):
    if given == "a variable":
        monkeypatch.setenv("CARDTABLE_TOURNAMENT_SECRET", "a secret of some length")
    seed = "chosen" if given == "a seed" else None
    first = play(server, tmp_path, sets=2, seed=seed)
    assert play(server, tmp_path, sets=2, seed=seed) == first
    assert play(server, tmp_path, sets=3, seed=seed)["seedGuessable"] == (given == "a seed")
    assert_no_new_set_comes_from(first["secret"], tmp_path, 3)
    assert not [path for path in tmp_path.glob("*.*") if "some length" in path.read_text()]


def test_a_deleted_set_is_not_played_again_from_its_published_secret(server, tmp_path):
    first = play(server, tmp_path, sets=2)
    journal = tmp_path / "sets.jsonl"
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    assert play(server, tmp_path, sets=2)["sets"] == 2
    assert_no_new_set_comes_from(first["secret"], tmp_path, 2)


def test_shards_add_sets_from_a_new_secret_and_keep_their_field(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDTABLE_TOURNAMENT_SECRET", "a secret of some length")
    shards, out = [ResultsFolder(tmp_path / name) for name in "ab"], ResultsFolder(tmp_path / "out")

    def play_shards(sets, **options):
        for part, shard in enumerate(shards, 1):
            play(server, shard.path, sets=sets, shard=f"{part}/2", **options)
        return merge(shards, out)

    published = play_shards(2).secret
    assert not play_shards(5).seed_guessable
    assert_no_new_set_comes_from(published, out.path, 3)
    assert not any(verify(folder).problems for folder in [*shards, out])
    late = ["heuristic", "random", "late=random"]
    with pytest.raises(BadInput, match="a shard's field cannot change"):
        play_shards(5, bots=late)
    assert len(play(server, out.path, sets=5, bots=late)["bots"]) == 3


@pytest.mark.parametrize("name", ["format-1", "format-2-finished", "format-2-unfinished"])
def test_a_folder_of_an_earlier_format_verifies_and_opens_whole(tmp_path, name):
    fixture = HERE / "fixtures" / name
    assert verify(ResultsFolder(fixture)).problems == []
    merge([ResultsFolder(fixture)], ResultsFolder(tmp_path), partial=True)
    assert verify(ResultsFolder(tmp_path)).problems == []
    now, then = standings(tmp_path), standings(fixture)
    for key in ("rules", "challenger", "complete", "plannedSets", "games", "moves", "secret"):
        assert now[key] == then.get(key)
    for name, bot in by_name(then).items():
        assert all(by_name(now)[name][key] == bot[key] for key in ("spec", "games", "forfeits"))
    assert "stderr" not in (tmp_path / "sets.jsonl").read_text()


def test_a_finished_folder_of_format_1_takes_more_sets_and_a_late_bot(server, tmp_path):
    out = shutil.copytree(HERE / "fixtures" / "format-1", tmp_path / "out")
    published = standings(out)["secret"]
    results = play(server, out, bots=["heuristic", "quitter=cmd:false", "random"], sets=3)
    assert (results["secret"], by_name(results)["quitter"]["version"]) == (published, 1)
    assert_no_new_set_comes_from(published, out, 2)
    assert verify(ResultsFolder(out)).problems == []


def test_an_unfinished_folder_of_format_2_is_played_to_the_end(tmp_path, monkeypatch):
    out = shutil.copytree(HERE / "fixtures" / "format-2-unfinished", tmp_path / "out")
    before = (out / "sets.jsonl").read_text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "quit.sh").write_text("exit 1")
    table = {"game": "spades", "preset": "classic", "seats": 3}
    bots = ["heuristic", "random", "quitter=cmd:sh quit.sh"]
    results = play(None, out, **table, rules={"max_hands": 1, "deck": "jokers"}, bots=bots)
    assert (results["complete"], results["sets"]) == (True, 4)
    assert (out / "sets.jsonl").read_text().startswith(before)
    assert verify(ResultsFolder(out)).problems == []
