import type { ExpandRecordResponse, Game, View } from "@cardtable/client";
import { roleOf } from "../games";
import { endsRound, type Frame, frameOf } from "../live/frames";
import { framesUpTo } from "../live/history";

export interface Step extends Frame {
  /** Every seat's cards, if the replay has them. */
  hands?: string[][];
}

/** A replay has a step for each event that is worth a sentence. */
function stepsOf(frames: Step[]): Step[] {
  const steps: Step[] = [];
  for (const frame of frames) {
    const { view, event, said, hands } = frame;
    const previous = steps.at(-1);
    // A draw that has no sentence belongs to the play before it.
    if (event?.drew && !said && previous) Object.assign(previous, { view, hands });
    // Bids can come before the deal, which is the first event to name the dealer.
    if (event?.dealt) {
      const start = steps.findLastIndex((step) => endsRound(step.event)) + 1;
      for (const step of steps.slice(start)) step.view = { ...step.view, dealer: view.dealer };
    }
    if (said) steps.push(frame);
  }
  return steps;
}

/** A finished game as one seat, or the public, saw it. */
export const stepsSeen = async (game: Game, last: View, signal: AbortSignal) =>
  stepsOf(await framesUpTo(game, last, signal));

/** A finished game with all the hands. */
export function stepsWithAllHands({ view: last, steps }: ExpandRecordResponse): Step[] {
  const frames: Step[] = [];
  for (const { events, hands: written } of steps) {
    for (const [index, event] of events.entries()) {
      // The hands are those after the whole step, so a card that is yet to be drawn is left out.
      const undrawn = events.slice(index + 1).map(({ drew }) => drew?.card);
      const hands = written.map((hand) => hand.split(" ").filter((c) => c && !undrawn.includes(c)));
      frames.push({ ...frameOf(frames.at(-1)?.view ?? last, event), hands });
    }
  }
  return stepsOf(frames);
}

/** Whether both kinds of replay have this step. They differ in draws and in changes of seats. */
const isLandmark = ({ event }: Step) =>
  !!event && !!(roleOf(event) || event.trickEnded || event.wentOut || event.gameOver);

/** A step's place in the game, which is the same in both kinds of replay. */
export const placeOf = (steps: Step[], at: number) =>
  steps.slice(0, at + 1).filter(isLandmark).length;

export function stepAt(steps: Step[], place: number): number {
  let passed = 0;
  const at = steps.findIndex((step) => isLandmark(step) && ++passed === place);
  return Math.max(at, 0);
}
