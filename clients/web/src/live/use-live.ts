import type { Game } from "@cardtable/client";
import { useEffect, useState } from "preact/hooks";
import { pace } from "../preferences";
import { Director, type Scene } from "./director";
import { Feed } from "./feed";
import { framesUpTo } from "./history";
import type { Presence } from "./presence";

export interface LiveGame extends Scene {
  game: Game;
  connected: boolean;
  presence: Presence;
  director: Director;
  feed: Feed;
}

/** Follows a game. The feed is all that changes the table, so no move can be drawn twice. */
export function useLive(game: Game): { live?: LiveGame; failure?: unknown } {
  const [parts, setParts] = useState<{ director: Director; feed: Feed }>();
  const [scene, setScene] = useState<Scene>();
  const [connected, onConnection] = useState(true);
  const [presence, onPresence] = useState<Presence>([]);
  const [failure, onFailure] = useState<unknown>();
  const [restarts, setRestarts] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    onFailure(undefined);

    async function follow(): Promise<void> {
      const view = await game.view({ scoreSheet: true, rulesText: true }, { signal });
      signal.throwIfAborted();
      const director = new Director(view, pace, setScene);
      const feed = new Feed(game, view, {
        onConnection,
        onFailure,
        onPresence,
        // After a restart history has been rewritten, and the score sheet may have been too.
        onUpdate: (update) => (update.restarted ? setRestarts(restarts + 1) : director.add(update)),
      });
      setParts({ director, feed });
      // The clock may have moved for this player while the page was closed.
      if (view.clock && view.seat !== undefined) {
        framesUpTo(game, view, signal).then(
          (past) => signal.aborted || director.recall(past),
          () => {},
        );
      }
      // A phone that slept, or changed networks, has often lost its connections unawares.
      const check = () => document.hidden || feed.check();
      document.addEventListener("visibilitychange", check, { signal });
      addEventListener("online", check, { signal });
      signal.addEventListener("abort", () => {
        feed.stop();
        director.stop();
      });
    }

    follow().catch((error) => signal.aborted || onFailure(error));
    return () => leaving.abort();
  }, [game, restarts]);

  return { live: parts && scene && { ...parts, ...scene, game, connected, presence }, failure };
}
