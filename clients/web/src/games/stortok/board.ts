import type { GameEvent, View } from "@cardtable/client";
import { suitOf } from "../../cards/names";

export type Board = NonNullable<View["stortok"]>;

export const boardOf = (view: View) => view.stortok as Board;

export function trumpOf(view: View, card: string): "high" | "low" | undefined {
  const { trumps } = boardOf(view);
  if (suitOf(card) === trumps?.high) return "high";
  return suitOf(card) === trumps?.low ? "low" : undefined;
}

export function apply(view: View, event: GameEvent): View {
  const board = boardOf(view);
  return { ...view, stortok: { ...board, ...changesOf(board, event) } };
}

function changesOf(board: Board, event: GameEvent): Partial<Board> {
  const { seat = 0, dealt, cardPlayed, pickedUp, trickEnded } = event;
  const { trumpsTurned, dealEnded } = event.stortok ?? {};
  const known = board.knownCards[seat]?.cards ?? [];
  const knowing = (cards: string[]) => board.knownCards.with(seat, { cards });
  const newDeal = (dealNumber: number, stockCount: number) => ({
    dealNumber,
    stockCount,
    trumps: undefined,
    trick: [],
    out: [],
    setAside: [],
    knownCards: board.losses.map(() => ({ cards: [] })),
  });

  if (event.gameCreated) {
    const losses = board.losses.map(() => 0);
    return { ...newDeal(0, 0), losses, scoreSheet: [], lastDeal: undefined };
  }
  if (dealt) return newDeal(dealt.number, dealt.stockCount);
  if (trumpsTurned) return { trumps: trumpsTurned, trick: [trumpsTurned.turnedCard] };
  if (event.drew) return { stockCount: board.stockCount - 1 };
  if (event.wentOut) return { out: [...board.out, seat] };
  if (cardPlayed) {
    const { card } = cardPlayed;
    return { trick: [...board.trick, card], knownCards: knowing(known.filter((c) => c !== card)) };
  }
  if (pickedUp) {
    const trick = board.trick.slice(0, -1);
    return pickedUp.setAside
      ? { trick, setAside: [...board.setAside, pickedUp.card] }
      : { trick, knownCards: knowing([...known, pickedUp.card]) };
  }
  if (trickEnded) {
    const { cards } = trickEnded;
    return { trick: board.trick.slice(cards.length), setAside: [...board.setAside, ...cards] };
  }
  if (dealEnded) {
    const scoreSheet = [...board.scoreSheet, dealEnded];
    return { scoreSheet, lastDeal: dealEnded, losses: dealEnded.losses };
  }
  return {};
}
