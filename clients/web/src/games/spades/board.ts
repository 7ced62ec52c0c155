import type { GameEvent, View } from "@cardtable/client";

export type Board = NonNullable<View["spades"]>;
export type Bid = Board["bids"][number];

export const boardOf = (view: View) => view.spades as Board;

/** The rules leave the bonus out when it is the usual one. */
export const blindNilBonus = (view: View) => boardOf(view).rules?.blindNilBonus ?? 200;

/** What a bid wins or loses as a nil, or 0 if it is not one. */
export function nilStake(view: View, { tricks, blind }: Partial<Bid>): number {
  if (tricks !== 0) return 0;
  return blind ? blindNilBonus(view) : (boardOf(view).rules?.nilBonus ?? 0);
}

export const bidText = (view: View, bid: Partial<Bid>) =>
  `${bid.blind ? "blind " : ""}${nilStake(view, bid) ? "nil" : bid.tricks}`;

/** With jokers a card's face may not say that it is a spade, so the view lists them. */
export const trumpOf = (view: View, card: string) =>
  boardOf(view).trumps.includes(card) ? "high" : undefined;

export function apply(view: View, event: GameEvent): View {
  const board = boardOf(view);
  const passed = event.spades?.cardPassed;
  const hands = passed && handsAfter(view, event.seat ?? 0, passed.receiver, passed.card);
  return { ...view, ...hands, spades: { ...board, ...changesOf(board, event, view.seat) } };
}

function handsAfter(view: View, giver: number, receiver: number, card: string): Partial<View> {
  const gain = (seat: number) => Number(seat === receiver) - Number(seat === giver);
  return {
    players: view.players.map((p) => ({ ...p, cardCount: p.cardCount + gain(p.seat) })),
    hand: view.seat === receiver ? [...view.hand, card] : view.hand.filter((held) => held !== card),
  };
}

function changesOf(board: Board, event: GameEvent, viewer?: number): Partial<Board> {
  const { seat = 0, dealt, cardPlayed, trickEnded } = event;
  const { blindOffered, bid, broken, handScored, passingStarted, cardPassed } = event.spades ?? {};
  const zeros = board.scores.map(() => 0);
  const newHand = (handNumber: number) => ({
    handNumber,
    bids: zeros.map(() => ({ blind: false })),
    tricksWon: zeros,
    spadesBroken: false,
    trick: undefined,
    passing: undefined,
  });

  if (event.gameCreated) {
    const past = { scoreSheet: [], lastHand: undefined, lastTrick: undefined };
    const atStart = (given: number[] = []) => zeros.map((_, at) => given[at] ?? 0);
    const { scores, bags } = board.rules?.start ?? {};
    return { ...newHand(0), ...past, scores: atStart(scores), bags: atStart(bags) };
  }
  if (blindOffered) return newHand(blindOffered.handNumber);
  // After a blind offer the hand has begun already, and may have bids.
  if (dealt) return dealt.number === board.handNumber ? {} : newHand(dealt.number);
  if (bid) return { bids: board.bids.with(seat, bid) };
  if (broken) return { spadesBroken: true };
  if (passingStarted) return { passing: passingStarted };
  if (cardPassed && board.passing) {
    const { passes, cardsGiven, cardsReceived } = board.passing;
    const ifOwn = (at: number) => (at === viewer ? [cardPassed.card] : []);
    const passing = {
      passes: passes.map((pass) => ({ ...pass, given: pass.given + Number(pass.giver === seat) })),
      cardsGiven: [...cardsGiven, ...ifOwn(seat)],
      cardsReceived: [...cardsReceived, ...ifOwn(cardPassed.receiver)],
    };
    return { passing };
  }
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
      passing: undefined,
      lastHand: handScored,
      scoreSheet: [...board.scoreSheet, handScored],
      scores: sides.map((side) => side?.score ?? 0),
      bags: sides.map((side) => side?.bags ?? 0),
    };
  }
  return event.gameOver ? { trick: undefined } : {};
}
