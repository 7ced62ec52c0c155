"""A sampled match is one that the seat cannot tell from the real one."""

import json
import random
from collections import Counter
from itertools import islice, product

import pytest
from scipy.stats import chisquare

from cardtable.engine.arguments import as_dict
from cardtable.engine.cards import NAMES, card_set
from cardtable.engine.errors import Refusal
from cardtable.engine.hidden import Pile, deal_hidden
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.engine.spades.inference import cards_played
from tests.engine.positions import play, spades_deck
from tests.engine.variants import (
    SAMPLED_GAMES,
    SAMPLED_VARIANTS,
    VARIANTS,
    Variant,
    positions,
    random_game,
)

# Here a bid tells how many spades were dealt, and passing then moves some of them.
PASSING_AFTER_FORCED_BIDS = [
    Variant("spades", 4, json.dumps(rules))
    for rules in (
        {"preset": "whiz", "nil_pass": 3},
        {"preset": "whiz", "nil_pass": 1, "deck": "SPADES_DECK_JOKERS_AND_DEUCES"},
    )
]


def some_samples(variant, stride):
    """Positions with a viewer, who is not always to move, and a sample from that view."""
    for match in islice(positions(variant), 0, len(random_game(variant)), stride):
        seat = (len(match.moves) // stride) % variant.seats
        yield match, seat, Match.sample(match.view(seat), len(match.moves))


@pytest.mark.parametrize("variant", SAMPLED_VARIANTS, ids=str)
def test_a_sample_gives_the_same_view_and_can_be_played(variant):
    differing = 0
    for match, seat, sample in some_samples(variant, len(random_game(variant)) // 25 + 1):
        assert sample.view(seat) == match.view(seat)
        assert (sample.moves, sample.events()) == ([], [])
        differing += sample.state != match.state
        sample.play(sample.legal_moves()[0])
        assert len(sample.playout(seed=0)) == variant.seats
    assert differing


def replayed_from_the_deal(match, sample):
    """The real moves of the game's first hand, refereed on the deal that the sample implies."""
    table, seats = sample.view().spades, match.seats
    hands, passed = list(sample.state.hands), list(sample.state.passed)
    for _, seat, card in cards_played(sample.view()):
        hands[seat] |= 1 << card
    for each in reversed(table.passing.passes):
        for card in [passed.pop() for _ in range(each.given)]:
            hands[each.receiver] ^= 1 << card
            hands[each.giver] ^= 1 << card
    order = [hands[(match.first_dealer + 1 + n) % seats] for n in range(seats)]
    named = [sample.state.deck.names_in(hand) for hand in order]
    deck = [name for one_each in zip(*named, strict=True) for name in one_each]
    twin = Match("spades", match.rules, seats=seats, first_dealer=match.first_dealer, decks=[deck])
    guessed = [NAMES[card] for card in sample.state.passed]
    for word in match.moves:
        twin.play(guessed.pop(0) if word in NAMES and guessed else word)
    return twin


def check_first_hand(match, seat, sample):
    twin = replayed_from_the_deal(match, sample)
    assert twin.state == sample.state
    assert twin.view(seat) == match.view(seat)


@pytest.mark.parametrize(
    "variant", [v for v in VARIANTS if v.game == "spades"] + PASSING_AFTER_FORCED_BIDS, ids=str
)
def test_every_move_of_a_hand_of_spades_was_legal_with_the_sampled_cards(variant):
    for match, seat, sample in some_samples(variant, 2):
        if match.view().spades.hand_number > 1:
            break
        if not match.state.face_down:
            check_first_hand(match, seat, sample)


def spades_after(words, *hands, **rules):
    match = Match("spades", rules, decks=[spades_deck(*hands, **rules)])
    play(match, words)
    return match


def spades(ranks):
    return " ".join(f"{rank}S" for rank in ranks)


@pytest.mark.parametrize(
    "match",
    [
        # The seat to move has the two of clubs.
        spades_after("1 1 1 1", "", "", "2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC AC", ""),
        # An unbroken spade was led, so that hand has nothing else.
        spades_after("1 1 1 1 2S", spades("23456789TJQKA"), "", "", "", preset="partnership"),
        # A hand with no spades was passed three.
        spades_after(
            "0 2 9 2 2C 3C 4C AS KS QS 5C 2D",
            *("2C 3C 4C 5C", spades("23"), spades("6789TJQKA"), spades("45")),
            preset="mirror",
            nil_pass=3,
        ),
        # The second partner's bid was cut.
        spades_after(
            "8 0 5 0",
            *(spades("23456789"), "", f"{spades('TJQKA')} LJ BJ", ""),
            preset="whiz",
            deck="jokers",
        ),
    ],
    ids=["opener", "only spades", "passed spades", "cut bid"],
)
def test_rare_deductions_in_spades(match):
    for seat in range(4):
        for sample in Match.samples(match.view(seat), 10, seed=seat):
            check_first_hand(match, seat, sample)


def test_every_deal_that_fits_is_equally_likely():
    anything, nothing = range(9), range(1)
    piles = [
        Pile([0, 1], (nothing, anything, anything)),
        Pile([2, 3], (anything, anything, range(1, 2))),
        Pile([4, 5], (anything, anything, anything)),
    ]
    fitting = {
        tuple(card_set(card for card in range(6) if owners[card] == seat) for seat in range(3))
        for owners in product(range(3), repeat=6)
        if sorted(owners) == [0, 0, 1, 1, 2, 2]
        and 0 not in owners[:2]
        and owners[2:4].count(2) == 1
    }
    rng = random.Random(0)
    drawn = Counter(tuple(deal_hidden(piles, [2, 2, 2], rng)) for _ in range(4000))
    assert drawn.keys() == fitting
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize("game", SAMPLED_GAMES)
def test_every_unseen_card_comes_up_in_another_hand(game):
    match = Match(game, seed="spread")
    view = match.view(match.turn)
    other = (match.turn + 1) % match.seats
    guessed = {card for each in Match.samples(view, 200, 0) for card in each.view(other).hand}
    assert guessed >= set(match.view(other).hand) and not guessed & set(view.hand)
    assert len(guessed) > 2 * len(view.hand)


@pytest.mark.parametrize("game", GAMES)
def test_a_finished_game_has_nothing_to_sample(game):
    match = Match(game)
    match.abort()
    with pytest.raises(Refusal, match="over"):
        Match.sample(match.view(0))


def edits(value):
    """Copies of a JSON value with one part left out or changed."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: edited} for edited in edits(inner))
    elif isinstance(value, list) and value:
        yield from (value[1:], value * 2)
        yield from ([edited, *value[1:]] for edited in edits(value[0]))
    else:
        yield from (-1, 60, "BJ", [[]])


@pytest.mark.parametrize("game", GAMES)
def test_an_edited_view_is_sampled_or_refused(game):
    variant = next(each for each in VARIANTS if each.game == game)
    match = next(islice(positions(variant), min(9, len(random_game(variant)) - 1), None))
    refused = 0
    for view in edits(as_dict(match.view(match.turn))):
        try:
            Match.sample(view, 0).playout(seed=0)
        except Refusal:
            refused += 1
    assert refused
