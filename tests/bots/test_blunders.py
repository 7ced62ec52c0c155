"""Kinds of mistake that a partner would notice, looked for wherever seeded games allow them."""

from dataclasses import replace
from functools import cache
from itertools import islice, takewhile

import pytest

from cardtable.bots.registry import house_bot
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.reading import as_it_stands, numbering
from cardtable.bots.spades.style import STYLES
from cardtable.bots.spades.table import beaters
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
def test_it_bids_at_least_its_top_spades(bot):
    def top_spades(view):
        return len(list(takewhile(lambda card: card in view.hand, ["AS", "KS", "QS", "JS"])))

    strong = [view for view in bidding_views({}) if top_spades(view) >= 2]
    assert len(strong) >= 20
    for seed, view in enumerate(strong):
        assert house_bot("spades", bot).choose(view, seed).tricks >= top_spades(view)
