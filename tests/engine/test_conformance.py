"""What must hold of any game. Every registered game gets these tests."""

import random
from contextlib import suppress

import pytest
from google.protobuf.message import DecodeError

from cardtable.engine.cards import NAMES
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import legal_moves
from cardtable.engine.notation import write_move
from cardtable.engine.registry import GAMES
from cardtable.v1.errors_pb2 import ErrorReason
from cardtable.v1.view_pb2 import END_REASON_RESIGNATION, GAME_STATUS_OVER, Legal
from tests.engine.positions import kind
from tests.engine.variants import VARIANTS, options_to_try, positions, random_game

ANY_MOVE = legal_moves(Legal(bids=range(-1, 20), cards=NAMES, pick_up=True, blind_offered=True))
REASONS = set(ErrorReason.keys())

every_variant = pytest.mark.parametrize("variant", VARIANTS, ids=str)


def accepted(match, seat, moves):
    for move in moves:
        try:
            match.game.apply(match.state, seat, move)
        except Refusal as refusal:
            assert refusal.reason in REASONS
        else:
            yield write_move(move)


@pytest.mark.parametrize("game", GAMES)
def test_the_variants_try_every_option(game):
    fields = getattr(GAMES[game].describe().presets[0], game).DESCRIPTOR.fields_by_name
    tried = {"preset"}.union(GAMES[game].short_game, *options_to_try(game))
    assert tried >= set(fields), "Add the others to OPTIONS in tests/engine/variants.py."


@every_variant
def test_one_seat_is_to_move_until_the_game_ends(variant):
    for match in positions(variant):
        views = [match.view(seat) for seat in (*range(variant.seats), None)]
        movers = [view.seat for view in views if view.your_turn]
        assert movers == [view.seat for view in views if legal_moves(view.legal)]
        assert movers == ([] if match.result else [match.turn])
    assert (match.view().status, match.events()[-1].game_over) == (GAME_STATUS_OVER, match.result)
    assert not set(match.result.winners) & set(match.result.losers)
    assert len(match.result.points) == variant.seats


@every_variant
def test_a_move_is_accepted_exactly_when_it_is_listed(variant):
    for match in positions(variant):
        listed = match.legal_moves()
        mover = match.turn or 0
        assert sorted(accepted(match, mover, ANY_MOVE)) == sorted(map(write_move, listed))
        for other in set(range(variant.seats)) - {mover}:
            assert not list(accepted(match, other, listed[:1] or ANY_MOVE))


def spades_table(match, board):
    tricks = [board.trick, *board.tricks]
    face_down = len(match.game.deck(match.seats, match.rules)) if match.state.face_down else 0
    return [card for trick in tricks for card in trick.cards], face_down


def stortok_table(match, board):
    return [*board.trick, *board.set_aside], board.stock_count


# The cards that are in no seat's `hand`: those face up, and how many are face down.
TABLES = {"spades": spades_table, "stortok": stortok_table}


@every_variant
def test_cards_are_conserved(variant):
    deck = {NAMES[card] for card in GAMES[variant.game].deck(variant.seats, variant.start().rules)}
    for match in positions(variant):
        view = match.view()
        hands = [match.view(seat).hand for seat in range(variant.seats)]
        assert [len(hand) for hand in hands] == [player.card_count for player in view.players]
        shown = [card for hand in hands for card in hand]
        if variant.game in TABLES:
            face_up, face_down = TABLES[variant.game](match, getattr(view, variant.game))
            shown += face_up
            assert len(shown) + face_down == len(deck)
        assert len(shown) == len(set(shown) & deck)


@every_variant
def test_snapshots_round_trip(variant):
    for match in positions(variant):
        assert match.game.decode(match.rules, match.game.encode(match.state)) == match.state


def first_hand(variant, number):
    return next(hand for match in positions(variant, number) if (hand := match.view(0).hand))


@every_variant
def test_a_seed_replays(variant):
    *_, first = positions(variant)
    *_, second = positions(variant)
    assert first.moves == list(random_game(variant))
    assert first.events(0) == second.events(0)
    assert first.view(0, score_sheet=True) == second.view(0, score_sheet=True)
    assert first_hand(variant, 1) != first_hand(variant, 0)


@every_variant
def test_events_alone_tell_a_seat_its_hand(variant):
    seat, hand, told = variant.seats - 1, set(), 0
    for match in positions(variant):
        if len(match.moves) % 25:
            continue
        events = match.events(seat)
        for event in events[told:]:
            if kind(event) == "dealt":
                hand = set(event.dealt.hand)
            elif kind(event) == "card_passed":
                hand ^= {event.spades.card_passed.card} - {""}
            elif event.seat == seat and not event.picked_up.set_aside:
                hand ^= {event.card_played.card + event.drew.card + event.picked_up.card} - {""}
        told = len(events)
        assert hand == set(match.view(seat).hand)


@every_variant
def test_any_seat_can_forfeit_at_any_time(variant):
    for match in positions(variant):
        game, seat = match.game, len(match.moves) % variant.seats
        if match.result is None:
            state = game.forfeit(match.state, seat, END_REASON_RESIGNATION).state
            result = game.decode(match.rules, game.encode(state)).result
            assert seat == result.forfeited_seat and seat in result.losers
            assert (state.turn, game.wanted_deck(state)) == (None, None)
    with pytest.raises(Refusal, match="over"):
        match.forfeit(0)


@every_variant
def test_a_damaged_snapshot_is_refused_or_can_be_shown(variant):
    chance, refused = random.Random(str(variant)), 0
    for match in positions(variant):
        sound, data = match.state, bytearray(match.game.encode(match.state))
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        try:
            match.state = match.game.decode(match.rules, bytes(data))
        except (ValueError, DecodeError):
            refused += 1
            continue
        for move in match.legal_moves()[:1]:
            with suppress(Refusal):
                match.game.apply(match.state, match.turn, move)
        match.state = sound
    assert refused
