import type { Game, Move, View } from "@cardtable/client";
import { useRef, useState } from "preact/hooks";
import { explain } from "../server";

/** Sends at most one move for each state of the table, and keeps the server's refusal. */
export function useMoves(game: Game, view: View) {
  const { etag } = view;
  // A ref as well as state, because a second click can come before the next render.
  const answered = useRef("");
  const [sent, setSent] = useState<{ etag: string; move: Move }>();
  const [refusal, setRefusal] = useState<{ etag: string; text: string }>();

  async function send(move: Move): Promise<void> {
    if (!view.yourTurn || answered.current === etag) return;
    answered.current = etag;
    setSent({ etag, move });
    setRefusal(undefined);
    try {
      await game.move({ ...move, etag });
    } catch (error) {
      if (answered.current !== etag) return;
      answered.current = "";
      setSent(undefined);
      setRefusal({ etag, text: explain(error) });
    }
  }

  return {
    send,
    pending: sent?.etag === etag ? sent.move : undefined,
    refusal: view.yourTurn && refusal?.etag === etag ? refusal.text : undefined,
  };
}
