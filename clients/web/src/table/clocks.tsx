import type { Player } from "@cardtable/client";
import { useEffect, useState } from "preact/hooks";
import type { Frame } from "../live/frames";

const HURRY_SECONDS = 5;
const TICK_MS = 250;

function useTicks(isRunning: boolean): void {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (!isRunning) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), TICK_MS);
    return () => clearInterval(timer);
  }, [isRunning]);
}

const wholeSeconds = (ms: number) => Math.max(0, Math.ceil(ms / 1000));

function written(seconds: number): string {
  if (seconds >= 2 * 86_400) return `${Math.floor(seconds / 86_400)} days`;
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The time left for this move. */
export function Countdown({ dueAt }: { dueAt: number }) {
  useTicks(true);
  const seconds = wholeSeconds(dueAt - Date.now());
  return (
    <span class={seconds <= HURRY_SECONDS ? "clock hurry" : "clock"} role="timer">
      {written(seconds)}
    </span>
  );
}

/** The time that a seat has left for the whole game, if the clock has banks. */
export function Bank({ frame: { view, dueAt, seenAt }, player }: { frame: Frame; player: Player }) {
  const isRunning = !!player.timeLeft && view.turn === player.seat && dueAt !== undefined;
  useTicks(isRunning);
  if (!player.timeLeft) return null;
  const spent = isRunning && seenAt ? Date.now() - seenAt : 0;
  const left = written(wholeSeconds(Number.parseFloat(player.timeLeft) * 1000 - spent));
  return (
    <span class="bank" role="img" aria-label={`${left} in the time bank`} title="Time bank">
      {left}
    </span>
  );
}
