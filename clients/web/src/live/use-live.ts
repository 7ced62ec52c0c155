import type { Game } from "@cardtable/client";
import { useEffect, useRef, useState } from "preact/hooks";
import { pace } from "../preferences";
import { Director, type Line } from "./director";
import type { Frame } from "./frames";

/** Follows a game. The watch is all that changes the table, so no move can be drawn twice. */
export function useLive(game: Game) {
  const [shown, setShown] = useState<{ frame: Frame; log: Line[] }>();
  const [connected, onConnection] = useState(true);
  const [failure, setFailure] = useState<unknown>();
  const director = useRef<Director | undefined>(undefined);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;

    async function follow(): Promise<void> {
      const view = await game.view({ scoreSheet: true }, { signal });
      director.current?.stop();
      director.current = new Director(view, pace, (frame, log) => setShown({ frame, log }));
      for await (const update of game.watch({ after: view.etag }, { signal, onConnection })) {
        // History was rewritten, and the score sheet may have been too.
        if (update.restarted) return void follow().catch(fail);
        director.current.add(update);
      }
      onConnection(true);
    }
    const fail = (error: unknown) => signal.aborted || setFailure(error);

    follow().catch(fail);
    return () => {
      leaving.abort();
      director.current?.stop();
    };
  }, [game]);

  return { ...shown, connected, failure, skip: () => director.current?.skip() };
}
