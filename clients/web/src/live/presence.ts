import type { View } from "@cardtable/client";

/** For each seat, whether it is connected. It is kept apart from frames, which lag behind. */
export type Presence = (boolean | undefined)[];

/** Undefined for a bot, an open seat, and a game that does not track who is connected. */
export function isConnected(view: View, seat: number, presence: Presence): boolean | undefined {
  if (view.players[seat]?.kind !== "PLAYER_KIND_PLAYER" || presence[seat] === undefined) return;
  // A view fetched just before one's own watch began does not count it yet.
  return seat === view.seat || presence[seat];
}
