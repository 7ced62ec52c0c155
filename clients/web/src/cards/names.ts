const SUITS: Record<string, { name: string; symbol: string }> = {
  C: { name: "clubs", symbol: "♣" },
  D: { name: "diamonds", symbol: "♦" },
  H: { name: "hearts", symbol: "♥" },
  S: { name: "spades", symbol: "♠" },
};
const RANKS = "23456789TJQKA";
const RANK_NAMES: Record<string, string> = { J: "jack", Q: "queen", K: "king", A: "ace" };

export const suitOf = (card: string) => card.charAt(1);
export const rankOf = (card: string) => card.charAt(0).replace("T", "10");
export const suitName = (suit: string) => SUITS[suit]?.name ?? suit;

/** "queen of hearts" */
export const spoken = (card: string) =>
  `${RANK_NAMES[rankOf(card)] ?? rankOf(card)} of ${suitName(suitOf(card))}`;

/** Rewrites "play 4C or TC" as "play 4♣ or 10♣". U+FE0E keeps phones from drawing emoji. */
export const withSuitSymbols = (text: string) =>
  text.replace(
    /\b[2-9TJQKA][CDHS]\b/g,
    (card) => `${rankOf(card)}${SUITS[suitOf(card)]?.symbol}\ufe0e`,
  );

export function sorted(cards: string[], suitOrder: string): string[] {
  const place = (card: string) =>
    suitOrder.indexOf(suitOf(card)) * RANKS.length + RANKS.indexOf(card.charAt(0));
  return cards.toSorted((a, b) => place(a) - place(b));
}
