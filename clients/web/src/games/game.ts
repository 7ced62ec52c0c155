import type { GameEvent, Move, Result, View } from "@cardtable/client";
import type { ComponentType } from "preact";
import type { Frame } from "../live/frames";
import type { Moves } from "../live/use-moves";

export interface ControlsProps {
  view: View;
  moves: Moves;
}

/** How one game is drawn and put into words. Nothing here decides what is legal or who wins. */
export interface GameUi {
  title: string;
  /** The cards on its tile in the set-up form. */
  emblem: string[];
  /** How to read what is drawn. The rules themselves come from the server. */
  legend: string;

  /** Copies an event into the game's own part of the view. */
  apply(view: View, event: GameEvent): View;
  /** Watches leave the score sheet out, so it is carried over from the view before. */
  withSheetOf(view: View, before: View): View;

  /** What one of the game's own events is, which decides how long it stays on screen. */
  roleOf(event: GameEvent): "move" | "reveal" | "roundEnd" | undefined;

  /** How far the whole game has come: no cards yet, the first cards, or a move made. */
  stageOf(view: View): "undealt" | "dealt" | "played";

  /** Words for the events that are the game's own. */
  narrate(view: View, event: GameEvent): string | undefined;
  progress(view: View): string;
  prompt(view: View): string;
  /** Something that the viewer may have missed, to keep above their hand. */
  reminder?(view: View): string | undefined;
  /** A move other than a card, as in "Hint: bid 3". */
  nameOfMove(view: View, move: Move): string;
  /** Why a game that was played out has ended. */
  ending(view: View, result: Result): string;
  /** The game's own name for a loser, if it is played to find one. */
  loserTitle?: string;
  /** What a seat calls out as it makes this move. */
  callOf(view: View, event: GameEvent): string | undefined;
  /** Cards from left to right in a hand. */
  sorted(view: View, cards: string[]): string[];
  trumpOf?(view: View, card: string): "high" | "low" | undefined;
  partnerOf?(view: View, seat: number): number | undefined;
  /** Whether the viewer has no more moves in this round. */
  isOut?(view: View): boolean;

  Centre: ComponentType<{ frame: Frame }>;
  /** The viewer's moves other than cards. */
  Controls: ComponentType<ControlsProps>;
  SeatFacts: ComponentType<{ view: View; seat: number }>;
  /** How the latest hand or deal ended, and where that leaves everyone. */
  Summary: ComponentType<{ view: View }>;
  /** The score sheet, and what a player could remember. */
  Notes: ComponentType<{ view: View }>;
}
