import type { View } from "@cardtable/client";
import { gameOf } from "../games";
import { nameOf } from "../words";
import { Chips } from "./chips";

/** Everyone's cards, in the replay of a finished game. */
export function AllHands({ view, hands }: { view: View; hands: string[][] }) {
  const style = { "--hands": hands.length };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section class="all-hands" aria-label="All the hands" tabIndex={0} style={style}>
      {hands.map((cards, seat) => (
        <p key={seat} data-seat={seat}>
          <bdi class="name">{nameOf(view, seat)}</bdi>
          <Chips view={view} cards={gameOf(view).sorted(view, cards)} />
        </p>
      ))}
    </section>
  );
}
