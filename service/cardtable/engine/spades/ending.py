"""The end of a hand, and of the game."""

from collections.abc import Sequence

from cardtable.engine import events
from cardtable.engine.cards import EMPTY_PILE
from cardtable.engine.game import Step
from cardtable.engine.spades.rules import in_full, sides
from cardtable.engine.spades.scoring import score_side
from cardtable.engine.spades.state import OVER, WAITING, SpadesState
from cardtable.v1 import view_pb2
from cardtable.v1.event_pb2 import Event
from cardtable.v1.spades_pb2 import SpadesEvent, SpadesHandScore, SpadesRules, SpadesView
from cardtable.v1.view_pb2 import EndReason, Result, View


def end_hand(state: SpadesState, happened: list[Event]) -> Step[SpadesState]:
    rules, seats, board = in_full(state.rules), len(state.hands), state.read_board()
    scored = SpadesHandScore(
        hand_number=board.hand_number,
        bids=board.bids,
        tricks_won=board.tricks_won,
        sides=[score_side(rules, board, side) for side in sides(rules, seats)],
    )
    for side in scored.sides:
        for seat in side.seats:
            board.scores[seat], board.bags[seat] = side.score, side.bags
    board.last_hand.CopyFrom(scored)
    board.ClearField("passing")
    happened.append(Event(spades=SpadesEvent(hand_scored=scored)))

    state = state._replace(turn=None, board=board.SerializeToString(), passed=EMPTY_PILE)
    result = _result_after(rules, scored, board.scores)
    if result is None:
        state = state._replace(phase=WAITING, dealer=(state.dealer + 1) % seats)
    else:
        state = state._replace(phase=OVER, result=result)
        happened.append(events.ended(result))
    return Step(state, happened, sheet_row=View(spades=SpadesView(score_sheet=[scored])))


def _result_after(
    rules: SpadesRules, hand: SpadesHandScore, scores: Sequence[int]
) -> Result | None:
    for side in hand.sides if rules.boston else ():
        if side.contract_made and side.contract == sum(hand.tricks_won):
            return _won_by_best(side.seats, scores, view_pb2.END_REASON_BOSTON)
    reason = end_reason(rules, [side.score for side in hand.sides], hand.hand_number)
    return None if reason is None else _won_by_best(range(len(scores)), scores, reason)


def end_reason(
    rules: SpadesRules, side_scores: Sequence[int], hand_number: int
) -> EndReason.ValueType | None:
    best = max(side_scores)
    if best >= rules.target_score and side_scores.count(best) == 1:
        return view_pb2.END_REASON_TARGET_SCORE
    if rules.HasField("losing_score") and min(side_scores) <= rules.losing_score:
        return view_pb2.END_REASON_LOSING_SCORE
    if hand_number >= rules.max_hands:
        return view_pb2.END_REASON_LAST_DEAL
    return None


def forfeit_result(state: SpadesState, seat: int) -> Result:
    """The seat and its partner lose, and the best of the other sides win."""
    every_side = sides(state.rules, len(state.hands))
    others = sorted(other for side in every_side if seat not in side for other in side)
    return _won_by_best(others, state.points, view_pb2.END_REASON_UNSPECIFIED)


def _won_by_best(
    contenders: Sequence[int], scores: Sequence[int], reason: EndReason.ValueType
) -> Result:
    best = max(scores[seat] for seat in contenders)
    winners = [seat for seat in contenders if scores[seat] == best]
    losers = [seat for seat in range(len(scores)) if seat not in winners]
    return Result(winners=winners, losers=losers, reason=reason, points=scores)
