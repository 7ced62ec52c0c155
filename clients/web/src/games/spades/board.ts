import type { GameEvent, View } from "@cardtable/client";

export type Board = NonNullable<View["spades"]>;
export type Bid = Board["bids"][number];

export const boardOf = (view: View) => view.spades as Board;

export function bidText(view: View, { tricks, blind }: Bid): string {
  const isNil = tricks === 0 && (blind || boardOf(view).rules?.nilBonus);
  return `${blind ? "blind " : ""}${isNil ? "nil" : tricks}`;
}

export function apply(view: View, event: GameEvent): View {
  const board = boardOf(view);
  return { ...view, spades: { ...board, ...changesOf(board, event) } };
}

function changesOf(board: Board, event: GameEvent): Partial<Board> {
  const { seat = 0, dealt, cardPlayed, trickEnded } = event;
  const { blindOffered, bid, broken, handScored } = event.spades ?? {};
  const zeros = board.scores.map(() => 0);
  const newHand = (handNumber: number) => ({
    handNumber,
    bids: zeros.map(() => ({ blind: false })),
    tricksWon: zeros,
    spadesBroken: false,
    trick: undefined,
  });

  if (event.gameCreated) {
    const past = { scoreSheet: [], lastHand: undefined, lastTrick: undefined };
    return { ...newHand(0), ...past, scores: zeros, bags: zeros };
  }
  if (blindOffered) return newHand(blindOffered.handNumber);
  // After a blind offer the hand has begun already, and may have bids.
  if (dealt) return dealt.number === board.handNumber ? {} : newHand(dealt.number);
  if (bid) return { bids: board.bids.with(seat, bid) };
  if (broken) return { spadesBroken: true };
  if (cardPlayed) {
    const { leader, cards } = board.trick?.cards.length ? board.trick : { leader: seat, cards: [] };
    return { trick: { leader, cards: [...cards, cardPlayed.card] } };
  }
  if (trickEnded) {
    return {
      trick: undefined,
      lastTrick: { leader: board.trick?.leader ?? 0, cards: trickEnded.cards, winner: seat },
      tricksWon: board.tricksWon.with(seat, (board.tricksWon[seat] ?? 0) + 1),
    };
  }
  if (handScored) {
    const sides = zeros.map((_, at) => handScored.sides.find((side) => side.seats.includes(at)));
    return {
      lastHand: handScored,
      scoreSheet: [...board.scoreSheet, handScored],
      scores: sides.map((side) => side?.score ?? 0),
      bags: sides.map((side) => side?.bags ?? 0),
    };
  }
  return event.gameOver ? { trick: undefined } : {};
}
