import codecs
import inspect

import pytest

from cardtable.cli import tournament as command
from cardtable.cli.main import main
from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import Options, read_options
from cardtable.tournament.rules import resolve_rules
from cardtable.tournament.specs import named_apart, parse_bot
from tests.tournament.support import STARTERS

GOOD = 'game = "spades"\nbots = ["Åsa=heuristic", "random"]\n'


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["mark", "mark and CRLF", "UTF-16"],
)
def test_a_file_saved_on_windows_reads_the_same(tmp_path, saved):
    plain = STARTERS / "tournament.toml"
    (tmp_path / "t.toml").write_bytes(saved(plain.read_text()))
    assert read_options(tmp_path / "t.toml", {}) == read_options(plain, {})


def test_flags_override_the_file_and_rules_add_up(tmp_path):
    (tmp_path / "t.toml").write_text(GOOD + "sets = 5\nmove-time = 2\n[rules]\nmax_hands = 3\n")
    options = read_options(tmp_path / "t.toml", {"sets": 9, "rules": {"nil_bonus": "50"}})
    assert (options.sets, options.move_time) == (9, 2)
    assert options.rules == {"max_hands": 3, "nil_bonus": "50"}


def test_every_key_of_the_file_is_a_flag():
    flags = set(inspect.signature(command.play).parameters) - {"context", "config", "overwrite"}
    assert flags == set(Options.model_fields)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD + "set = 3", "no key 'set'. Did you mean sets?"),
        (GOOD + 'sets = "many"', "sets should be a valid integer; not 'many'"),
        (GOOD + "sets = 0", "sets should be greater than or equal to 1"),
        (GOOD + "move_time = nan", "move_time should be a finite number"),
        (GOOD + "sets = ", "not valid TOML"),
        (GOOD + 'shard = "0/3"', "I from 1 to N"),
        (GOOD + 'shard = "1/3"', "CARDTABLE_TOURNAMENT_SECRET"),
        (GOOD + "sprt = [20, 0]", "the lower first"),
        (GOOD + 'sprt = [0, 5]\nshard = "1/2"\nseed = 1', "cannot be used with --shard"),
        (GOOD + "alpha = 0.1", "--sprt, which was not given"),
        (GOOD + 'preset = "bridge"', "no preset 'bridge'"),
        (GOOD + "seats = 5", "3 or 4 seats"),
        (GOOD + 'server = "http://localhost"', "HOST:PORT"),
        (GOOD + "tls = true", "--server"),
        (GOOD + "[rules]\ndeals = 2", "no rule 'deals' in spades"),
        (GOOD + "[rules]\nsets = 2", "Move it above the [rules] line"),
        (GOOD + "[rules]\nmax_hands = 0", "maxHands must be from 1 to 1,000"),
        (GOOD + "[rules]\nmax_hands = 1.5", "whole number"),
        (GOOD + '[rules]\nblind_bid = "seven"', "none, six, nil"),
        ('bots = ["random", "random"]', "Give --game"),
        ('game = "whist"\nbots = ["random", "random"]', "no game 'whist'"),
        ('game = "spades"\nbots = ["random"]', "at least two"),
        ('game = "spades"\n[[bots]]\nname = "a"', "a list of texts"),
        (GOOD.replace("random", "clever"), "no house bot 'clever'"),
        (GOOD.replace("random", "Åsa=random"), "Two bots are named 'Åsa'"),
        (GOOD.replace("random", "a\\u001b=random"), "control character"),
        (GOOD.replace("random", "node bot.js"), "cmd:COMMAND"),
        (GOOD.replace("random", "cmd:./absent"), "'./absent' is not an executable"),
        (GOOD.replace("random", "cmd:a 'b"), "no closing quotation"),
        (GOOD.replace("random", "python:absent:f"), "No module named 'absent'"),
        (GOOD.replace("random", "python:absent/json.py:dumps"), "No such file"),
        (GOOD.replace("random", "python:json"), "python:MODULE:CALLABLE"),
        (GOOD.replace("random", "http://"), "should look like"),
    ],
    ids=lambda value: value.removeprefix(GOOD)[-30:],
)
def test_a_mistake_is_named_before_anything_starts(tmp_path, monkeypatch, capsys, text, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.toml").write_text(text, "utf-8")
    with pytest.raises(SystemExit) as stopped:
        main(["tournament", "--config", "t.toml"])
    assert stopped.value.code == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["t.toml"]


def test_a_file_in_a_legacy_encoding_is_refused(tmp_path):
    (tmp_path / "t.toml").write_text(GOOD, "cp1252")
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        read_options(tmp_path / "t.toml", {})


def test_rules_as_people_type_them():
    typed = {"targetScore": " 200", "bag-penalty": "None", "Partnerships": "TRUE"}
    rules = resolve_rules("spades", "Classic", typed | {"blind_bid": "SPADES_BLIND_BID_NONE"}, 4)
    assert (rules["targetScore"], rules["partnerships"]) == (200, True)
    assert rules["bagPenalty"] == "SPADES_BAG_PENALTY_NONE"
    assert rules["blindBid"] == "SPADES_BLIND_BID_NONE"


def test_names_and_specs():
    expected = {
        "Heuristic": ("heuristic", "heuristic"),
        "heuristic": ("heuristic-2", "heuristic"),
        "=1+1=random": ("=1+1", "random"),
        "cmd:node --a=b bots/v2.js": ("v2", "cmd:node --a=b bots/v2.js"),
        "cmd:./go --next=cmd:x": ("go", "cmd:./go --next=cmd:x"),
        "my bot = cmd:env A=1 ./go": ("my bot", "cmd:env A=1 ./go"),
        "python:bots/deep.py:Bot.choose": ("deep", "python:bots/deep.py:Bot.choose"),
        "https://me:pw@bots.example/move?key=k": ("http", "https://bots.example/move"),
    }
    bots = named_apart([*map(parse_bot, expected)])
    assert [(bot.name, bot.published) for bot in bots] == [*expected.values()]
