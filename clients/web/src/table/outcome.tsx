import type { Result, View } from "@cardtable/client";
import type { ComponentChildren } from "preact";
import { gameOf } from "../games";
import { verdict } from "../live/narrate";
import { who } from "../words";

function why(view: View, { reason, forfeitedSeat }: Result): string | undefined {
  if (reason === "END_REASON_RESIGNATION") return `${who(view, forfeitedSeat)} resigned.`;
  if (reason === "END_REASON_TIMEOUT") return `${who(view, forfeitedSeat)} ran out of time.`;
  if (reason === "END_REASON_LOSING_SCORE") return "The losing score was reached.";
  return undefined;
}

interface Props {
  view: View;
  result: Result;
  children?: ComponentChildren;
}

export function Outcome({ view, result, children }: Props) {
  const { winners, losers, points } = result;
  const rank = (seat: number) => Number(winners.includes(seat)) - Number(losers.includes(seat));
  const seats = [...view.players.keys()].sort(
    (a, b) => rank(b) - rank(a) || (points[b] ?? 0) - (points[a] ?? 0),
  );
  const didWell = view.seat !== undefined && rank(view.seat) > -1 && losers.length > 0;
  const reason = why(view, result);
  return (
    <section class={`panel outcome ${didWell ? "glad" : ""}`} aria-label="Result">
      <h2>{verdict(view, result)}</h2>
      {reason && <p>{reason}</p>}
      <table>
        <tbody>
          {seats.map((seat) => (
            <tr key={seat} class={winners.includes(seat) ? "winner" : ""}>
              <th scope="row" class="wide">
                {who(view, seat)}
              </th>
              <td>{gameOf(view).standing(view, result, seat)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {children}
    </section>
  );
}
