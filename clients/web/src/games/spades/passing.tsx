import type { View } from "@cardtable/client";
import { withSuitSymbols } from "../../cards/names";
import { Chips } from "../../table/chips";
import { counted, nameOf, who } from "../../words";
import { boardOf } from "./board";

const passUnderWay = (view: View) =>
  boardOf(view).passing?.passes.find(({ given, count }) => given < count);

export function passPrompt(view: View): string | undefined {
  const pass = passUnderWay(view);
  if (!pass) return undefined;
  const cards = counted(pass.count - pass.given, pass.given ? "more card" : "card");
  return `Pass ${cards} to ${nameOf(view, pass.receiver)}`;
}

/** What the viewer was passed, during the first trick: a quick lead soon clears the panel away. */
export function reminder(view: View): string | undefined {
  const { passing, trick, tricksWon } = boardOf(view);
  if (!passing?.cardsReceived.length || !trick?.cards.length || tricksWon.some(Boolean)) return;
  return `You were passed ${withSuitSymbols(passing.cardsReceived.join(", "))}.`;
}

/** A phone has room for one side's exchange: the one under way, or else the viewer's own. */
export function PassingPanel({ view }: { view: View }) {
  const { passes = [] } = boardOf(view).passing ?? {};
  const current = passUnderWay(view);
  const shown = current ?? passes.find(({ giver }) => giver === view.seat) ?? passes.at(-1);
  return (
    <section class="panel" aria-label="Passing">
      <h2>{current ? "Passing" : "Passed"} for a nil</h2>
      <Passes view={view} givers={[shown?.giver, shown?.receiver]} />
    </section>
  );
}

/** This hand's passes so far. Only the two partners are sent the cards. */
export function Passes({ view, givers }: { view: View; givers?: (number | undefined)[] }) {
  const current = passUnderWay(view);
  const { passes = [], cardsGiven = [], cardsReceived = [] } = boardOf(view).passing ?? {};
  const begun = passes.filter(
    (pass) => (pass.given || pass === current) && (givers?.includes(pass.giver) ?? true),
  );
  return (
    <ul class="passes">
      {begun.map(({ giver, receiver, count, given }) => {
        const cards =
          giver === view.seat ? cardsGiven : receiver === view.seat ? cardsReceived : [];
        return (
          <li key={giver}>
            <bdi class="name">
              {who(view, giver)} → {who(view, receiver)}
            </bdi>
            {cards.length > 0 && <Chips view={view} cards={cards} />}
            {cards.length < count && <small>{`${given} of ${counted(count, "card")}`}</small>}
          </li>
        );
      })}
    </ul>
  );
}
