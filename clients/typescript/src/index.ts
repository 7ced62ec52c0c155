/** Everything public is exported here. The other modules are internal. */

export type { FollowedNotice } from "./backend.js";
export { Client } from "./client.js";
export { CardtableError, type ErrorReason } from "./errors.js";
export type { Game } from "./game.js";
export type {
  ExpandRecordResponse,
  GameEvent,
  GameInfo,
  GameRecord,
  GameSummary,
  JoinGameResponse,
  ListGamesRequest,
  ListGamesResponse,
  ListNoticesRequest,
  ListNoticesResponse,
  ListRulesResponse,
  ListUpdatesResponse,
  Move,
  MoveResponse,
  NewGameRequest,
  NewGameResponse,
  Notice,
  Player,
  RematchResponse,
  ReplaceSeatResponse,
  Result,
  Tenure,
  Update,
  View,
} from "./messages.js";
export { newRequestId } from "./retry.js";
export type { WebSocketLike } from "./socket.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type { WatchOptions } from "./watch.js";
