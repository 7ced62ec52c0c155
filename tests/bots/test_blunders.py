"""Kinds of mistake that a partner would notice, looked for wherever seeded games allow them."""

from dataclasses import replace
from functools import cache
from itertools import islice, takewhile

import pytest

from cardtable.bots.registry import house_bot
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.reading import as_it_stands, numbering
from cardtable.bots.spades.standing import tricks_needed
from cardtable.bots.spades.style import STYLES
from cardtable.bots.spades.table import beaters, suit_of
from cardtable.engine.match import Match
from tests.bots.games import preset_match

pytestmark = pytest.mark.slow

CHANCES = 200
either_bot = pytest.mark.parametrize("bot", ["heuristic", "search"])


class Choice:
    """A turn to follow, at which some cards would take the trick and some would not."""

    def __init__(self, view):
        self.view, self.seat, self.partner = view, view.seat, view.seat ^ 2
        self.table = table = as_it_stands(view)
        numbers = numbering(view).numbers
        self.winners = {c for c in view.legal.cards if beaters(table.best) >> numbers[c] & 1}
        self.is_last = table.played == 3
        self.nils = {seat for seat in range(4) if table.bids[seat] == table.won[seat] == 0}
        self.rival_nils = self.nils - {self.seat, self.partner}

    def is_master(self, card):
        unseen = self.table.unplayed & ~self.table.hands[self.seat]
        return not unseen & suit_of(card) & beaters(card)


@cache
def choices(preset):
    found, bot = [], house_bot("spades", "heuristic")
    for seed in range(32):
        match = preset_match("spades", preset, 4, f"blunders {seed}", hands=12)
        while match.turn is not None:
            view = match.view(match.turn)
            if view.spades.trick.cards:
                found.append(Choice(view))
            match.play(bot.choose(view, 0))
    return [choice for choice in found if 0 < len(choice.winners) < len(choice.view.legal.cards)]


def share_taken(bot, kind, presets=("partnership", "suicide"), at_least=20):
    """How often the bot plays a winning card in the choices of a kind."""
    each = CHANCES // len(presets)
    chances = [c for preset in presets for c in islice(filter(kind, choices(preset)), each)]
    assert len(chances) >= at_least
    choose = house_bot("spades", bot).choose
    taken = [choose(c.view, seed).card in c.winners for seed, c in enumerate(chances)]
    return sum(taken) / len(taken)


@either_bot
def test_playing_last_it_seldom_takes_its_partners_trick(bot):
    def kind(c):
        return c.is_last and c.table.winner == c.partner and c.table.bids[c.partner] > 0

    assert share_taken(bot, kind, ["partnership"], at_least=CHANCES) < 0.03


@either_bot
def test_it_leaves_a_partners_master_card_alone_with_a_rival_still_to_play(bot):
    def kind(c):
        is_partners = c.table.winner == c.partner and c.table.bids[c.partner] > 0
        return is_partners and not c.is_last and not c.nils and c.is_master(c.table.best)

    allowed = 0 if bot == "heuristic" else 0.05
    assert share_taken(bot, kind, ["partnership", "jokers"], at_least=50) <= allowed


def short_of_its_contract(c):
    """It needs at least a third of the tricks left, and can still get them."""
    need, left = tricks_needed(c.table, c.seat), c.table.tricks_left
    return not c.nils and left / 3 <= need <= left


def test_playing_last_search_seldom_ducks_a_trick_that_its_contract_needs():
    def kind(c):
        return c.is_last and c.table.winner != c.partner and short_of_its_contract(c)

    # Some of the rest are right: its top spades will make the contract anyway.
    assert share_taken("search", kind, ["partnership"], at_least=100) > 0.85


def test_search_seldom_throws_a_king_under_an_ace_while_its_contract_needs_tricks():
    search, thrown = house_bot("spades", "search"), []
    for seed in range(400):
        match = Match("spades", "partnership", seed=f"kings {seed}")
        for _ in range(20):
            view = match.view(match.turn)
            ace = [card for card in view.spades.trick.cards[:1] if card[0] == "A"]
            kings = {"K" + card[1] for card in ace} & set(view.legal.cards)
            guarded = any(card[0] in "23456789" for card in view.legal.cards)
            if kings and guarded and short_of_its_contract(Choice(view)):
                thrown.append(search.choose(view, seed).card in kings)
            match.play(house_bot("spades", "heuristic").choose(view, 0))
    assert len(thrown) >= 40
    assert sum(thrown) <= len(thrown) / 40


@either_bot
def test_playing_last_it_never_rescues_a_rivals_nil(bot):
    assert share_taken(bot, lambda c: c.is_last and c.table.winner in c.rival_nils) == 0


@either_bot
def test_playing_last_it_always_rescues_its_partners_nil(bot):
    def kind(c):
        return (
            c.is_last
            and c.table.winner == c.partner
            and c.nils & {c.seat, c.partner} == {c.partner}
        )

    assert share_taken(bot, kind) == 1


@either_bot
def test_on_its_own_nil_it_ducks_whenever_it_can(bot):
    assert share_taken(bot, lambda c: c.seat in c.nils, at_least=CHANCES) == 0


@pytest.mark.parametrize("style", STYLES)
def test_heuristic_attacks_no_nil_when_its_contract_needs_every_trick(style):
    attacks = [
        c
        for c in choices("partnership")
        if c.nils == c.rival_nils != set() and c.table.winner not in {c.partner, *c.nils}
    ]
    sure_wins = 0
    for c in attacks:
        bids = c.table.won[:]
        bids[c.seat] += c.table.tricks_left
        for rival in (c.seat ^ 1, c.seat ^ 3):
            bids[rival] = c.table.bids[rival]
        table = replace(c.table, bids=bids)
        best = max(numbering(c.view).numbers[card] for card in c.winners)
        unseen = table.unplayed & ~table.hands[c.seat]
        if all(bids[c.seat % 2 :: 2]) and not unseen & beaters(best):
            sure_wins += 1
            assert beaters(table.best) >> choose_card(table, STYLES[style]) & 1
    assert sure_wins >= 10


def bidding_views(rules):
    """Every seat's view at its first bid, in each of many deals."""
    bot = house_bot("spades", "heuristic")
    for seed in range(CHANCES):
        match = Match("spades", {"preset": "partnership", **rules}, seed=str(seed))
        while (view := match.view(match.turn)).legal.bids or view.legal.blind_offered:
            if view.legal.bids:
                yield view
            match.play(bot.choose(view, 0))


@either_bot
def test_it_bids_no_nil_when_one_trick_would_win_the_game(bot):
    level = {"start": {"scores": [116] * 4, "bags": [0] * 4}}
    ahead = {"start": {"scores": [496, 116] * 2, "bags": [0] * 4}}
    heuristic, choose = (house_bot("spades", name).choose for name in ("heuristic", bot))
    nil_hands = {tuple(v.hand) for v in bidding_views(level) if heuristic(v, 0).tricks == 0}
    tempted = [v for v in bidding_views(ahead) if v.seat % 2 == 0 and tuple(v.hand) in nil_hands]
    assert len(tempted) >= 20
    assert all(choose(view, seed).tricks > 0 for seed, view in enumerate(tempted))


@either_bot
@pytest.mark.parametrize("deck", ["standard", "jokers"])
def test_it_bids_no_second_nil_when_partners_exchange_cards(bot, deck):
    views = bidding_views({"nil_pass": 3, "deck": deck})
    after_nil = (v for v in views if v.spades.bids[v.seat ^ 2].HasField("tricks"))
    after_nil = (v for v in after_nil if v.spades.bids[v.seat ^ 2].tricks == 0)
    bids = [house_bot("spades", bot).choose(view, 0).tricks for view in islice(after_nil, 15)]
    assert len(bids) == 15 and min(bids) > 0


@either_bot
def test_it_bids_at_least_its_top_spades(bot):
    def top_spades(view):
        return len(list(takewhile(lambda card: card in view.hand, ["AS", "KS", "QS", "JS"])))

    strong = [view for view in bidding_views({}) if top_spades(view) >= 2]
    assert len(strong) >= 20
    for seed, view in enumerate(strong):
        assert house_bot("spades", bot).choose(view, seed).tricks >= top_spades(view)
