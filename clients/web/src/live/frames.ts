import type { GameEvent, Update, View } from "@cardtable/client";
import { gameOf, roleOf } from "../games";
import { apply } from "./apply";
import { narrate } from "./narrate";

/** One picture of the table. */
export interface Frame {
  view: View;
  /** What has just happened. */
  event?: GameEvent;
  /** The event in words. */
  said?: string;
  /** The least time that it stays on screen, at normal pace. */
  holdMs: number;
  /** Whether the game's result comes next. */
  isFinal?: boolean;
  /** The deadline by this device's clock. */
  dueAt?: number;
  /** When the view arrived, by this device's clock. A running time bank counts down from then. */
  seenAt?: number;
}

const THINKING_MS = 450;

export const endsRound = (event?: GameEvent) => event !== undefined && roleOf(event) === "roundEnd";

/** The last round's scoring is left to the game's result. */
export const showsScoring = ({ event, isFinal }: Frame) => endsRound(event) && !isFinal;

function holdOf(event: GameEvent, isFinal: boolean): number {
  if (event.cause === "CAUSE_CLOCK" && roleOf(event) === "move") return 2500;
  if (event.wentOut) return 1200;
  if (endsRound(event)) return isFinal ? 900 : 9000;
  if (event.trickEnded) return event.trickEnded.cards.length ? 1400 : 200;
  if (event.cardPlayed) return 280;
  return roleOf(event) ? 650 : 0;
}

/** A view as the server sent it, which alone may offer moves. */
export function settled(view: View): Frame {
  const timeLeft = Date.parse(view.deadline ?? "") - Date.parse(view.serverTime ?? "");
  return {
    view,
    holdMs: view.turn === undefined || view.yourTurn ? 0 : THINKING_MS,
    seenAt: Date.now(),
    dueAt: view.deadline ? Date.now() + timeLeft : undefined,
  };
}

export function frameOf(before: View, event: GameEvent, isFinal = false): Frame {
  const view = apply(before, event);
  return {
    view,
    event,
    said: narrate(before, view, event),
    isFinal,
    holdMs: holdOf(event, isFinal),
  };
}

/** The frames that lead from a view through one more version. */
export function framesOf(before: View, update: Update): Frame[] {
  const frames: Frame[] = [];
  const isFinal = update.events.some((event) => event.gameOver);
  let view = before;
  for (const event of update.events) {
    if (roleOf(event) === "move" && view.turn !== event.seat) {
      frames.push({ view: { ...view, turn: event.seat }, holdMs: THINKING_MS });
    }
    const frame = frameOf(view, event, isFinal);
    frames.push(frame);
    view = frame.view;
  }
  if (update.view) {
    const { rulesText } = view;
    frames.push(settled({ ...gameOf(view).withSheetOf(update.view, view), rulesText }));
  }
  return frames;
}
