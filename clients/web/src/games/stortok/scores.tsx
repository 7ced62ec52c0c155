import type { View } from "@cardtable/client";
import { Chips } from "../../cards/card";
import { sorted } from "../../cards/names";
import { nameOf, who } from "../../words";
import { boardOf } from "./board";

/** Plain suits, then low trumps, then high. */
export function suitOrder(view: View): string {
  const { low = "", high = "" } = boardOf(view).trumps ?? {};
  return `${"CDHS".replace(low, "").replace(high, "")}${low}${high}`;
}

export function Summary({ view }: { view: View }) {
  const { dealNumber, loser } = boardOf(view).lastDeal ?? {};
  return (
    <>
      <h2>Deal {dealNumber}</h2>
      <p>{loser === view.seat ? "You are" : `${nameOf(view, loser)} is`} the Stortok.</p>
    </>
  );
}

export function Notes({ view }: { view: View }) {
  const { scoreSheet, knownCards, setAside, losses } = boardOf(view);
  const chips = (cards: string[]) => <Chips cards={sorted(cards, suitOrder(view))} />;
  const lostBy = (seat: number) =>
    scoreSheet.flatMap((deal) => (deal.loser === seat ? deal.dealNumber : [])).join(", ");
  return (
    <>
      <table>
        <caption>Score sheet</caption>
        <thead>
          <tr>
            <td />
            <th scope="col">Seen to hold</th>
            <th scope="col">Lost</th>
          </tr>
        </thead>
        <tbody>
          {view.players.map(({ seat }) => (
            <tr key={seat}>
              <th scope="row" class="narrow">
                {who(view, seat)}
              </th>
              <td class="cards">{chips(knownCards[seat]?.cards ?? [])}</td>
              <td>
                {losses[seat]}
                {lostBy(seat) && <small>deal {lostBy(seat)}</small>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {setAside.length > 0 && (
        <section>
          <h2>Set aside</h2>
          {chips(setAside)}
        </section>
      )}
    </>
  );
}
