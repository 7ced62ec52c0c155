"""The hands that `search` plays out fit all that its seat knows."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings

from cardtable.bots.spades import search as spades_search
from cardtable.bots.spades.reading import numbering
from cardtable.bots.stortok import search as stortok_search
from cardtable.bots.stortok.kernel import GUESSED
from cardtable.bots.stortok.reading import by_strength
from tests.bots.games import preset_match, spades_matches, stortok_matches, views

pytestmark = pytest.mark.slow


def guesses(search, kernel, view, seed, read):
    """What `read` finds in the kernel's arguments after each call that a move makes."""
    found, real = [], getattr(search, kernel)

    def spy(*arguments):
        result = real(*arguments)
        found.append(read(*arguments))
        return result

    with patch.object(search, kernel, spy):
        search.choose(view, seed, playouts=120)
    return found


def spades_guesses(view, seed):
    def hands(_tables, _styles, _weights, guess, *_):
        return guess["hands"][0].tolist()

    return guesses(spades_search, "play_out", view, seed, hands)


def stortok_guesses(view, seed):
    return guesses(stortok_search, "rate_moves", view, seed, lambda rows, *_: rows[GUESSED].copy())


@settings(max_examples=15)
@given(spades_matches())
def test_spades_guesses_deal_the_unplayed_cards_and_respect_voids_and_passes(match):
    for seed, view in enumerate(views(match)):
        if view.legal.blind_offered:
            continue
        deck = numbering(view)
        real = [deck.card_set(match.view(seat).hand) for seat in range(match.seats)]
        for hands in spades_guesses(view, seed):
            assert hands[view.seat] == real[view.seat]
            assert sum(hands) == sum(real)
            assert [h.bit_count() for h in hands[: match.seats]] == [h.bit_count() for h in real]
            for trick in (*view.spades.tricks, view.spades.trick):
                suits = [deck.suits[name] for name in trick.cards]
                for seat, suit in enumerate(suits, trick.leader):
                    assert suit == suits[0] or not hands[seat % match.seats] & suits[0]
            given, partner = deck.card_set(view.spades.passing.cards_given), view.seat ^ 2
            assert not given or hands[partner] & given == real[partner] & given


def test_a_high_bidder_is_guessed_to_hold_more_top_spades_than_a_nil_bidder():
    match = preset_match("spades", "partnership", 4)
    match.play("7")
    match.play("0")
    view = match.view(2)
    top = numbering(view).card_set(["AS", "KS", "QS", "JS"])
    found = [hands for seed in range(40) for hands in spades_guesses(view, seed)]
    high, nil = (sum((hands[seat] & top).bit_count() for hands in found) for seat in (0, 1))
    assert high > 3 * nil


@settings(max_examples=15)
@given(stortok_matches())
def test_stortok_guesses_deal_the_unseen_cards_and_keep_those_picked_up(match):
    for seed, view in enumerate(views(match)):
        stortok = view.stortok
        names = by_strength(stortok.trumps.high, stortok.trumps.low)
        for table in stortok_guesses(view, seed):
            hands = [{n for i, n in enumerate(names) if hand >> i & 1} for hand in table["hands"]]
            assert hands[view.seat] == set(view.hand)
            for player, known in zip(view.players, stortok.known_cards, strict=True):
                assert len(hands[player.seat]) == player.card_count
                assert hands[player.seat] >= set(known.cards)
            cards = [names[card] for card in table["stock"][: stortok.stock_count]]
            cards += [name for hand in hands for name in hand]
            assert sorted([*cards, *stortok.trick, *stortok.set_aside]) == sorted(names)
