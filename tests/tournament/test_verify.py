"""`cardtable tournament verify` on folders that someone has tampered with."""

import json
import shutil

import pytest

from cardtable.tournament import verify as verifying
from cardtable.tournament.folder import ResultsFolder
from tests.cli.command import run_here
from tests.tournament.support import HERE, play


@pytest.fixture(scope="module")
def honest(server, tmp_path_factory):
    out = tmp_path_factory.mktemp("honest")
    play(server, out, bots=["heuristic", "random", "third=random"], sets=3, seed="honest")
    return out


def edit_json(path, change):
    change(fields := json.loads(path.read_text()))
    path.write_text(json.dumps(fields))


def edit_sets(out, change):
    change(sets := list(map(json.loads, (out / "sets.jsonl").read_text().splitlines())))
    (out / "sets.jsonl").write_text("".join(json.dumps(each) + "\n" for each in sets))


def edit_seat(**fields):
    return lambda out: edit_sets(out, lambda sets: sets[0]["games"][0]["seats"][0].update(fields))


def replace(name, old, new):
    return lambda out: (out / name).write_text((out / name).read_text().replace(old, new))


def reverse_standings(out):
    edit_json(out / "standings.json", lambda standings: standings["bots"].reverse())


def raise_elo(out):
    edit_json(out / "standings.json", lambda standings: standings["bots"][-1].update(elo=900.0))


def drop_last_set(out):
    edit_sets(out, list.pop)
    for record in out.glob("records/000003-*"):
        record.unlink()


def copy_record(source, target):
    return lambda out: shutil.copy(out / "records" / source, out / "records" / target)


TAMPERING = {
    "000002-1.json is missing": lambda out: (out / "records/000002-1.json").unlink(),
    "standings.json is missing": lambda out: (out / "standings.json").unlink(),
    "tournament.json, so": lambda out: (out / "tournament.json").unlink(),
    "bots/third.html is missing": lambda out: (out / "bots/third.html").unlink(),
    "standings.json is damaged": lambda out: (out / "standings.json").write_text("[]"),
    "for bots[0].name": reverse_standings,
    "has 900.0 for bots[2].elo": raise_elo,
    "has true for complete": drop_last_set,
    "lacks set 2": lambda out: edit_sets(out, lambda sets: sets.pop(1)),
    "that sets.jsonl leaves out": lambda out: edit_sets(out, list.pop),
    "does not have the games": lambda out: edit_sets(out, lambda sets: sets[0]["games"].pop()),
    "a redeal that never": lambda out: edit_sets(out, lambda sets: sets[0].update(redeal=1)),
    "games and seats it should": edit_seat(bot=7),
    "seat 0's points": edit_seat(points=5),
    "seat 0's figures": edit_seat(counts={}),
    "who forfeited": edit_seat(forfeit={"cause": "crash", "detail": ""}),
    "see its players": copy_record("000001-1.json", "000001-2.json"),
    "see its seed": replace("tournament.json", '"honest"', '"other"'),
    "its commitment": replace("records/000001-1.json", '"seed": "', '"seed": "0'),
    "report.html is not what": replace("report.html", "third", "first"),
    "games.csv is not what": replace("games.csv", "loss", "win"),
}


def test_an_untouched_folder_verifies_and_is_left_as_it_was(honest, capsys):
    files = {path: path.stat().st_mtime_ns for path in honest.rglob("*")}
    status, out, _ = run_here(capsys, "tournament", "verify", str(honest))
    assert (status, out) == (0, "Verified: 6 games, and the standings.\n")
    assert {path: path.stat().st_mtime_ns for path in honest.rglob("*")} == files


@pytest.mark.parametrize("words", TAMPERING)
def test_tampering_is_named(honest, tmp_path, capsys, words):
    TAMPERING[words](out := shutil.copytree(honest, tmp_path / "out"))
    status, said, _ = run_here(capsys, "tournament", "verify", str(out))
    assert status == 1 and words in said and "Not verified" in said


@pytest.mark.parametrize("tamper", [reverse_standings, raise_elo, edit_seat(points=5)])
@pytest.mark.parametrize("name", ["format-1", "format-2-finished"])
def test_tampering_is_found_in_earlier_formats(tmp_path, name, tamper):
    tamper(out := shutil.copytree(HERE / "fixtures" / name, tmp_path / "out"))
    assert verifying.verify(ResultsFolder(out)).problems


def test_what_could_not_be_checked_is_said(capsys):
    folder = HERE / "fixtures" / "format-2-unfinished"
    status, out, _ = run_here(capsys, "tournament", "verify", str(folder))
    assert status == 0 and "have not been played" in out and "were not checked" in out


@pytest.mark.slow
def test_several_processes_find_the_same(honest, tmp_path, monkeypatch):
    monkeypatch.setattr(verifying, "_SETS_PER_TASK", 1)
    (shutil.copytree(honest, tmp_path / "out") / "records/000003-2.json").unlink()
    findings = verifying.verify(ResultsFolder(tmp_path / "out"), jobs=2)
    assert findings.problems == ["records/000003-2.json is missing."]


def test_replay_misses_a_deleted_record_of_a_tournament(honest, tmp_path, capsys):
    (shutil.copytree(honest, tmp_path / "out") / "records/000003-2.json").unlink()
    status, out, _ = run_here(capsys, "replay", "--verify", str(tmp_path / "out"))
    assert status == 1 and "5 of 6 records verified" in out and "tournament verify" in out


def test_another_folder_is_a_mistake_in_the_command(tmp_path, capsys):
    status, _, err = run_here(capsys, "tournament", "verify", str(tmp_path))
    assert status == 2 and "not a results folder" in err
