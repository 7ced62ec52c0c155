import type { View } from "@cardtable/client";
import type { GameUi } from "./game";
import { spades } from "./spades";
import { stortok } from "./stortok";

export const GAMES: Record<string, GameUi> = { spades, stortok };

export function gameOf(view: View): GameUi {
  const game = Object.entries(GAMES).find(([name]) => name in view)?.[1];
  if (!game) throw new Error("This page cannot draw that game.");
  return game;
}
