import { Court } from "./courts";
import { rankOf, spoken, suitOf } from "./names";
import { Pip, Suit } from "./suit";

/** A card's face. The index is large, since a phone shows little else of an overlapped card. */
export function Card({ card, trump }: { card: string; trump?: "high" | "low" }) {
  const [rank, suit] = [rankOf(card), suitOf(card)];
  const label = trump ? `${spoken(card)}, ${trump} trump` : spoken(card);
  return (
    <svg
      class={`card suit-${suit}`}
      viewBox="0 0 100 140"
      role="img"
      aria-label={label}
      data-face={card}
      data-trump={trump}
    >
      <text
        x="21"
        y="33"
        textLength={rank === "10" ? 35 : undefined}
        lengthAdjust="spacingAndGlyphs"
      >
        {rank}
      </text>
      <Pip suit={suit} x={21} y={53} size={25} />
      {"JQK".includes(rank) ? (
        <Court rank={rank} suit={suit} />
      ) : (
        <Pip suit={suit} x={62} y={99} size={rank === "A" ? 62 : 54} />
      )}
    </svg>
  );
}

/** Cards small enough to sit in a line of text. */
export function Chips({ cards }: { cards: string[] }) {
  return (
    <span class="chips">
      {cards.map((card) => (
        <span key={card} class={`chip suit-${suitOf(card)}`} role="img" aria-label={spoken(card)}>
          {rankOf(card)}
          <Suit suit={suitOf(card)} />
        </span>
      ))}
    </span>
  );
}
