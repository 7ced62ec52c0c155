import { CardtableError, Client } from "@cardtable/client";
import { withSuitSymbols } from "./cards/names";

/** The server that served this page, under whatever path prefix. */
export const connect = (apiKey?: string) =>
  new Client(new URL(".", location.href), { apiKey, retryForMs: 60_000 });

export const server = connect();

export const reasonOf = (error: unknown) =>
  error instanceof CardtableError ? error.reason : undefined;

/** Where the server's own message speaks to a programmer, what to tell a player instead. */
const FOR_PLAYERS: Partial<Record<CardtableError["reason"], string>> = {
  GAME_NOT_FOUND: "This game has expired or was deleted, or part of the link is missing.",
  INVALID_API_KEY: "The server does not know that API key.",
  INVALID_INVITE: "This invite is not valid. Ask the host for the link again.",
  INVALID_TOKEN: "Your seat has been given to someone else.",
  STALE_ETAG: "The table changed just as you moved. Try again.",
};

export function explain(error: unknown): string {
  if (!(error instanceof CardtableError)) return `Something went wrong: ${error}`;
  return FOR_PLAYERS[error.reason] ?? withSuitSymbols(error.message);
}
