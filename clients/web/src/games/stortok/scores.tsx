import type { View } from "@cardtable/client";
import { sorted } from "../../cards/names";
import { Chips } from "../../table/chips";
import { Name } from "../../widgets/name";
import { counted, who } from "../../words";
import { boardOf } from "./board";

/** Plain suits, then low trumps, then high. */
export function inOrder(view: View, cards: string[]): string[] {
  const { low = "", high = "" } = boardOf(view).trumps ?? {};
  return sorted(cards, `${"CDHS".replace(low, "").replace(high, "")}${low}${high}`);
}

export function Summary({ view }: { view: View }) {
  const { lastDeal, rules } = boardOf(view);
  if (!lastDeal) return null;
  const { dealNumber, loser, losses } = lastDeal;
  const isOnlyDeal = rules?.deals === 1;
  const inOnlyDeal = (seat: number) => (seat === loser ? "Lost" : "Safe");
  return (
    <table>
      {!isOnlyDeal && <caption>{`${who(view, loser)} lost deal ${dealNumber}`}</caption>}
      <tbody>
        {losses.map((lost, seat) => (
          <tr key={seat}>
            <th scope="row" class="wide">
              <Name text={who(view, seat)} />
            </th>
            <td class="figure">
              {isOnlyDeal ? inOnlyDeal(seat) : `${counted(lost, "deal")} lost`}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Notes({ view }: { view: View }) {
  const { scoreSheet, knownCards, setAside, losses, rules } = boardOf(view);
  const chips = (cards: string[]) => <Chips view={view} cards={inOrder(view, cards)} />;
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
                <Name text={who(view, seat)} />
              </th>
              <td class="cards">{chips(knownCards[seat]?.cards ?? [])}</td>
              <td>
                {losses[seat]}
                {rules?.deals !== 1 && lostBy(seat) && <small>deal&nbsp;{lostBy(seat)}</small>}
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
