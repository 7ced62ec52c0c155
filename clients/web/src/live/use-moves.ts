import type { Move } from "@cardtable/client";
import { useRef, useState } from "preact/hooks";
import { explain, reasonOf, STILL_TRYING } from "../server";
import { useHasLasted } from "../widgets/delay";
import { nameOfMove } from "./narrate";
import type { LiveGame } from "./use-live";

export interface Moves {
  send(move: Move): void;
  askForHint(): void;
  /** The move that is on its way. No other can be made meanwhile. */
  pending?: Move;
  hint?: Move;
  problem?: string;
}

type Turn = Pick<Moves, "pending" | "hint" | "problem"> & { position?: number };

/** Refusals that mean the table changed first, where the others mean that a rule was broken. */
const OVERTAKEN = ["STALE_ETAG", "NOT_YOUR_TURN", "GAME_PAUSED", "GAME_OVER", "INVALID_TOKEN"];

/** Sends at most one move in each position, and keeps what the server said about it. */
export function useMoves({ game, feed, position, frame: { view } }: LiveGame): Moves {
  // A ref as well as state, because a second click can come before the next render.
  const sentIn = useRef<number | undefined>(undefined);
  const [turn, setTurn] = useState<Turn>({});
  // Unlike a turn's problem, this outlasts the position, or the player would never see it.
  const [lostMove, setLostMove] = useState<string>();
  const { pending, hint, problem }: Turn = turn.position === position ? turn : {};
  const isSlow = useHasLasted(pending);

  async function send(move: Move): Promise<void> {
    if (!view.yourTurn || sentIn.current === position) return;
    sentIn.current = position;
    setTurn({ position, pending: move });
    setLostMove(undefined);
    try {
      feed.expect((await game.move({ ...move, etag: view.etag })).view.version);
    } catch (error) {
      const isOvertaken = OVERTAKEN.includes(reasonOf(error) ?? "");
      if (isOvertaken) {
        setLostMove(`Your move (${nameOfMove(view, move)}) was not made. ${explain(error)}`);
        feed.check();
      }
      if (sentIn.current !== position) return;
      sentIn.current = undefined;
      setTurn({ position, problem: isOvertaken ? undefined : explain(error) });
    }
  }

  async function askForHint(): Promise<void> {
    const before = sentIn.current;
    const answer = await game.hint().then(
      (hint) => ({ hint }),
      (error) => ({ problem: explain(error) }),
    );
    if (sentIn.current === before) setTurn({ position, ...answer });
  }

  const told = isSlow ? STILL_TRYING : (problem ?? lostMove);
  return { send, askForHint, pending, hint, problem: told };
}
