import type { Game, View } from "@cardtable/client";
import { useEffect, useState } from "preact/hooks";

const FIRST_PAUSE_MS = 2000;
const MAX_PAUSE_MS = 60_000;

/** The id of a finished game's rematch, once someone has asked for one. No watch says so. */
export function useRematchId(game: Game, { result, allowRematch, rematchId }: View) {
  const [found, setFound] = useState(rematchId);
  const isExpected = !!result && allowRematch && !found;
  useEffect(() => {
    if (!isExpected) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: ReturnType<typeof setTimeout>;
    function askAfter(pause: number): void {
      timer = setTimeout(async () => {
        const view = await game.view({}, { signal }).catch(() => undefined);
        if (!view || signal.aborted) return;
        if (view.rematchId) setFound(view.rematchId);
        else askAfter(Math.min(pause * 1.05, MAX_PAUSE_MS));
      }, pause);
    }
    askAfter(FIRST_PAUSE_MS);
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [game, isExpected]);
  return found;
}
