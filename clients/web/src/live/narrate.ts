import type { GameEvent, Move, Result, View } from "@cardtable/client";
import { spoken, withSuitSymbols } from "../cards/names";
import { gameOf, roleOf } from "../games";
import { nameOf, who, whoAll } from "../words";

/** An event as a sentence, for the log and for screen readers. `view` is the table after it. */
export function narrate(before: View, view: View, event: GameEvent): string | undefined {
  if (event.seatChanged) return changeOfSeat(before, view, event.seat ?? 0);
  const said = gameOf(view).narrate(view, event) ?? inAnyGame(view, event);
  const isMove = roleOf(event) === "move";
  return said && isMove && event.cause === "CAUSE_CLOCK" ? `Time ran out. ${said}` : said;
}

function inAnyGame(view: View, event: GameEvent): string | undefined {
  const subject = who(view, event.seat);
  const { cardPlayed, drew, pickedUp } = event;
  if (cardPlayed) return `${subject} played the ${spoken(cardPlayed.card)}.`;
  if (drew?.card) return `${subject} drew the ${spoken(drew.card)}.`;
  if (pickedUp?.setAside) return `Play has stalled: the ${spoken(pickedUp.card)} was set aside.`;
  if (pickedUp) return `${subject} picked up the ${spoken(pickedUp.card)}.`;
  if (event.wentOut) return `${subject} went out.`;
  if (event.dealt) return `${subject} dealt.`;
  if (event.clockRestarted) return "The server was out of reach, so the clock was put back.";
  if (event.pauseChanged)
    return `The host ${event.pauseChanged.paused ? "paused" : "resumed"} the game.`;
  if (event.awayChanged)
    return `${subject} ${event.awayChanged.away ? "stepped away" : "came back"}.`;
  if (event.gameOver) return `Game over. ${verdict(view, event.gameOver)}.`;
  return undefined;
}

function changeOfSeat(before: View, view: View, seat: number): string | undefined {
  const [was, is] = [before.players[seat], view.players[seat]];
  // A player who only adds or signs out a device has not moved.
  if (was?.kind === is?.kind && was?.name === is?.name) return undefined;
  return is?.kind === "PLAYER_KIND_OPEN" ? "A seat is open." : `${nameOf(view, seat)} sat down.`;
}

/** A move in a few words, as in "Hint: bid 3". */
export const nameOfMove = (view: View, move: Move) =>
  move.card ? withSuitSymbols(move.card) : gameOf(view).nameOfMove(view, move);

export function verdict(view: View, { winners, losers, reason }: Result): string {
  const { loserTitle } = gameOf(view);
  if (reason === "END_REASON_ABORTED") return "No result";
  if (loserTitle && losers.length) {
    const verb = losers.length > 1 ? "are each" : losers[0] === view.seat ? "are" : "is";
    return `${whoAll(view, losers)} ${verb} ${loserTitle}`;
  }
  if (winners.length) return `${whoAll(view, winners)} won`;
  return losers.length ? `${whoAll(view, losers)} lost` : "It is a draw";
}
