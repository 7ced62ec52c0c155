import type { Result, View } from "@cardtable/client";
import type { ComponentChildren } from "preact";
import { gameOf } from "../games";
import { verdict } from "../live/narrate";
import { who } from "../words";

/** Why the game was cut short, if it was. */
function interruption(view: View, { reason, forfeitedSeat }: Result): string | undefined {
  if (reason === "END_REASON_RESIGNATION") return `${who(view, forfeitedSeat)} resigned.`;
  if (reason === "END_REASON_TIMEOUT") return `${who(view, forfeitedSeat)} ran out of time.`;
  if (reason === "END_REASON_ADJUDICATED") {
    return `${who(view, forfeitedSeat)} lost by the host’s ruling.`;
  }
  if (reason === "END_REASON_ABORTED") return "The host called the game off.";
  return undefined;
}

interface Props {
  view: View;
  result: Result;
  children?: ComponentChildren;
}

export function Outcome({ view, result, children }: Props) {
  const game = gameOf(view);
  const { losers } = result;
  const didWell = view.seat !== undefined && losers.length > 0 && !losers.includes(view.seat);
  const cutShort = interruption(view, result);
  return (
    <section class={`panel outcome ${didWell ? "glad" : ""}`} aria-label="Result">
      <h2>{verdict(view, result)}</h2>
      <p>{cutShort ?? game.ending(view, result)}</p>
      {!cutShort && <game.Summary view={view} />}
      {children}
    </section>
  );
}
