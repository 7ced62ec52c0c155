import type { View } from "@cardtable/client";
import { colourOf } from "../cards/card";
import { JOKERS, rankOf, spoken, suitOf } from "../cards/names";
import { Suit } from "../cards/suit";
import { gameOf } from "../games";

/** Cards small enough to sit in a line of text. */
export function Chips({ view, cards }: { view: View; cards: string[] }) {
  return (
    <span class="chips">
      {cards.map((card) => (
        <span
          key={card}
          class={`chip ${colourOf(card)}`}
          data-face={card}
          data-trump={gameOf(view).trumpOf?.(view, card)}
          role="img"
          aria-label={spoken(card)}
        >
          {card in JOKERS ? card : rankOf(card)}
          {!(card in JOKERS) && <Suit suit={suitOf(card)} />}
        </span>
      ))}
    </span>
  );
}
