"""Playing cards to tricks."""

from cardtable.engine import events
from cardtable.engine.cards import (
    EMPTY_PILE,
    NAMES,
    SPADES,
    SUIT_SETS,
    SUIT_WORDS,
    SUITS,
    Card,
    CardBytes,
    CardSet,
    card_set,
)
from cardtable.engine.errors import Refusal
from cardtable.engine.game import Step
from cardtable.engine.moves import not_in_hand
from cardtable.engine.seats import with_hand
from cardtable.engine.spades.ending import end_hand
from cardtable.engine.spades.state import PLAYING, SpadesState
from cardtable.engine.wording import listed
from cardtable.v1.event_pb2 import Event
from cardtable.v1.spades_pb2 import SPADES_FIRST_LEAD_TWO_OF_CLUBS, SpadesRules


def playable(state: SpadesState, seat: int) -> CardSet:
    """The cards that the seat to move may play."""
    hand, deck = state.hands[seat], state.deck
    if state.trick:
        return hand & deck.suits[deck.suit_of[state.trick[0]]] or hand
    if _must_lead_opener(state, hand):
        return 1 << deck.opener
    if state.broken or spades_lead_freely(state.rules):
        return hand
    return hand & ~deck.suits[SPADES] or hand


def play(state: SpadesState, seat: int, card: Card) -> Step[SpadesState]:
    if not playable(state, seat) >> card & 1:
        raise _refusal(state, seat, card)
    hands = with_hand(state.hands, seat, state.hands[seat] ^ 1 << card)
    trick, board, broken = state.trick + card.to_bytes(), state.board, state.broken
    turn = (seat + 1) % len(hands)
    happened = [events.card_played(seat, card)]
    if not broken and state.deck.suit_of[card] == SPADES:
        broken = True
        happened.append(_spades_broken(seat))
    if len(trick) == len(hands):
        turn, board, event = _take_trick(state, turn, trick)
        happened.append(event)
        trick = EMPTY_PILE
    state = SpadesState(
        state.rules,
        state.deck,
        PLAYING,
        state.dealer,
        turn,
        hands,
        board,
        trick,
        broken,
        state.passed,
    )
    return Step(state, happened) if hands[turn] else end_hand(state, happened)


def _take_trick(state: SpadesState, leader: int, trick: CardBytes) -> tuple[int, bytes, Event]:
    """The trick's winner, the board with the trick on it, and the event."""
    winner = (leader + state.deck.winning_position(trick)) % len(trick)
    names = [NAMES[card] for card in trick]
    board = state.read_board()
    board.last_trick.CopyFrom(board.tricks.add(leader=leader, cards=names, winner=winner))
    board.tricks_won[winner] += 1
    event = Event(seat=winner)
    event.trick_ended.cards.extend(names)
    return winner, board.SerializeToString(), event


def _must_lead_opener(state: SpadesState, hand: CardSet) -> bool:
    # Under this rule the card is played first, so a seat that holds it is making the first lead.
    return hand >> state.deck.opener & 1 == 1 and (
        state.rules.first_lead == SPADES_FIRST_LEAD_TWO_OF_CLUBS
    )


def spades_lead_freely(rules: SpadesRules) -> bool:
    return rules.HasField("must_break_spades") and not rules.must_break_spades


def _spades_broken(seat: int) -> Event:
    event = Event(seat=seat)
    event.spades.broken.SetInParent()
    return event


def _refusal(state: SpadesState, seat: int, card: Card) -> Refusal:
    hand, deck, allowed = state.hands[seat], state.deck, playable(state, seat)
    choices = deck.names_in(allowed)
    if not hand >> card & 1:
        return not_in_hand(card, choices)
    if not state.trick and _must_lead_opener(state, hand):
        rank = "two" if choices == ("2C",) else "three"
        message = f"The {rank} of clubs opens the first trick: play {choices[0]}."
        return Refusal("MUST_LEAD_TWO_OF_CLUBS", message, choices=choices)

    # The likeliest cause of the mistake is a joker or the 2D, which count as spades.
    involved = allowed | card_set([card, *state.trick[:1]])
    odd = deck.names_in(involved & deck.suits[SPADES] & ~SUIT_SETS[SPADES])
    facts: dict[str, object] = {"choices": choices, **({"countAsSpades": odd} if odd else {})}
    verb = "is a spade" if len(odd) == 1 else "are spades"
    preface = f"The {listed(odd, 'and')} {verb} in this game. " if odd else ""
    if state.trick:
        suit = deck.suit_of[state.trick[0]]
        message = f"You hold {SUIT_WORDS[suit]}, so you must follow suit: play {listed(choices)}."
        return Refusal("MUST_FOLLOW_SUIT", preface + message, suit=SUITS[suit], **facts)
    message = f"Spades may not be led until one has been played: lead {listed(choices)}."
    return Refusal("SPADES_NOT_BROKEN", preface + message, **facts)
