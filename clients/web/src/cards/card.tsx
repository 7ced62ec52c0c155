import { Court, Joker } from "./courts";
import { JOKERS, rankOf, spoken, suitOf } from "./names";
import { Pip } from "./suit";

export function Card({ card, trump }: { card: string; trump?: "high" | "low" }) {
  const label = trump
    ? `${spoken(card)}, ${trump === "low" ? "low trump" : "trump"}`
    : spoken(card);
  return (
    <svg
      class={`card ${colourOf(card)}`}
      viewBox="0 0 100 140"
      role="img"
      aria-label={label}
      data-face={card}
      data-trump={trump}
    >
      {card in JOKERS ? <Joker isBig={card === "BJ"} /> : <Face card={card} />}
    </svg>
  );
}

export const colourOf = (card: string) =>
  card in JOKERS ? `joker-${card}` : `suit-${suitOf(card)}`;

/** The index is large, since a phone shows little else of an overlapped card. */
function Face({ card }: { card: string }) {
  const [rank, suit] = [rankOf(card), suitOf(card)];
  return (
    <>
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
    </>
  );
}
