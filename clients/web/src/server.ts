import { CardtableError, Client, type ClientOptions } from "@cardtable/client";
import { withSuitSymbols } from "./cards/names";
import { Refusal } from "./refusal";

/** The server that served this page, under whatever path prefix. */
export const connect = (options?: ClientOptions) =>
  new Client(new URL(".", location.href), options);

export const server = connect();

export const reasonOf = (error: unknown) =>
  error instanceof CardtableError ? error.reason : undefined;

/** Whether a call got no verdict, and so may have been applied. */
export const isUnanswered = (error: unknown) =>
  error instanceof CardtableError && error.status === "UNAVAILABLE";

export const STILL_TRYING = "The server is not answering. Still trying…";
const OUT_OF_REACH = "The server cannot be reached just now. Try again in a moment.";
const BUSY = "The server is too busy for that just now. Try again in a little while.";

/** The server's messages are for programmers. These are what to tell a player instead. */
const FOR_PLAYERS: Partial<Record<CardtableError["reason"], string>> = {
  BAD_RESPONSE: OUT_OF_REACH,
  BOT_NOT_INSTALLED: "This server does not have that bot. Choose another.",
  CARD_NOT_IN_HAND: "You no longer hold that card.",
  GAME_NOT_FOUND: "This game has expired or was deleted, or part of the link is missing.",
  GAME_NOT_OVER: "That has to wait until the game is over.",
  GAME_OVER: "The game is over.",
  GAME_PAUSED: "The host has paused the game.",
  GAME_UNREADABLE: "The server’s copy of this game is damaged.",
  HINTS_NOT_ALLOWED: "This table does not allow hints.",
  HOST_ONLY: "Only the host can do that.",
  INVALID_API_KEY: "The server does not know that API key.",
  INVALID_INVITE: "This invite is not valid, or no longer. Ask the host for the newest link.",
  INVALID_TOKEN: "This device no longer has a place at the table.",
  NOT_YOUR_TURN: "It is no longer your turn.",
  RATE_LIMITED: BUSY,
  REMATCH_NOT_ALLOWED: "This table has no rematch.",
  REQUEST_ID_REUSED: "The seat that you took is out of reach now. Ask the host to open it again.",
  SEAT_HAS_NO_PLAYER: "Nobody is sitting there now.",
  SEAT_TAKEN: "Someone has just taken that seat.",
  STALE_ETAG: "The game had moved on.",
  STORE_FULL: "The server has no room for a new game just now.",
  TABLE_FULL: "The table is full.",
  TOO_MANY_CHANGES: "This seat has been changed too often. Ask the host to do it.",
  TOO_MANY_GAMES: BUSY,
  TOO_MANY_TOKENS: "This seat has too many links. Press “Sign out other devices” first.",
  TOO_MANY_WATCHERS: BUSY,
  WAITING_FOR_PLAYERS: "The game has not begun yet.",
  WRONG_PHASE: "That kind of move cannot be made now.",
};

/** A game's rules give their own reasons in players' words, and so do the checks on a form. */
const speaksToPlayers = ({ status }: CardtableError) =>
  status === "FAILED_PRECONDITION" || status === "INVALID_ARGUMENT";

export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof CardtableError)) return `Something went wrong: ${error}`;
  if (isUnanswered(error)) return OUT_OF_REACH;
  if (error.reason === "INVALID_REQUEST" && /\bname$/.test(error.metadata.field ?? "")) {
    return "That name cannot be shown. Use letters that can be seen, or leave it empty.";
  }
  const own = speaksToPlayers(error) ? withSuitSymbols(error.message) : undefined;
  return FOR_PLAYERS[error.reason] ?? own ?? "The server could not do that. Try again.";
}
