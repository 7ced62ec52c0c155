import type { Game, View } from "@cardtable/client";
import { type Frame, framesOf } from "./frames";

const PAGE_SIZE = 1000;

/** The frames that led to a view, from the game's creation, as its viewer saw them. */
export async function framesUpTo(game: Game, last: View, signal: AbortSignal): Promise<Frame[]> {
  const frames: Frame[] = [];
  let after: string | undefined;
  for (;;) {
    const cursor = after ? { after } : { fromStart: true };
    const page = await game.listUpdates({ ...cursor, pageSize: PAGE_SIZE }, { signal });
    for (const update of page.updates) {
      if (update.version > last.version) return frames;
      frames.push(...framesOf(frames.at(-1)?.view ?? last, update));
    }
    if (!page.more) return frames;
    after = page.nextAfter;
  }
}
