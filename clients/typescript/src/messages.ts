/** The API's messages as plain JSON, derived from what protoc-gen-es makes of the protos. */

import type * as backend from "../generated/cardtable/v1/backend_pb.js";
import type * as catalog from "../generated/cardtable/v1/catalog_pb.js";
import type * as event from "../generated/cardtable/v1/event_pb.js";
import type * as service from "../generated/cardtable/v1/game_service_pb.js";
import type * as record from "../generated/cardtable/v1/record_pb.js";
import type * as steps from "../generated/cardtable/v1/record_steps_pb.js";
import type * as table from "../generated/cardtable/v1/table_calls_pb.js";
import type * as view from "../generated/cardtable/v1/view_pb.js";

/**
 * A message as the server sends it. The generated JSON types make every field optional, but the
 * server writes zero values out, so only the fields with explicit presence can be missing.
 */
type Sent<Message, Json> = {
  [K in keyof Json as K extends Always<Message> ? K : never]-?: Value<Field<Message, K>, Json[K]>;
} & {
  [K in keyof Json as K extends Always<Message> ? never : K]?: Value<Field<Message, K>, Json[K]>;
};

type Always<Message> = {
  [K in keyof Message]-?: undefined extends Message[K] ? never : K;
}[keyof Message];

/** A oneof's members are fields in JSON, but cases of one field in the generated message. */
type Field<Message, K> = K extends keyof Message
  ? NonNullable<Message[K]>
  : Extract<Message[keyof Message], { case: K; value: unknown }>["value"];

type Value<Message, Json> = Json extends undefined
  ? never
  : Json extends (infer Item)[]
    ? Value<Message extends (infer Inner)[] ? Inner : never, Item>[]
    : [Message, Json] extends [{ $typeName: string }, object]
      ? Sent<Message, Json>
      : Json;

/** A request to one game, whose id the `Game` supplies. */
type ToGame<Json> = Omit<Json, "gameId">;

export interface View extends Sent<view.View, view.ViewJson> {}
export interface Player extends Sent<view.Player, view.PlayerJson> {}
export interface Result extends Sent<view.Result, view.ResultJson> {}
export interface GameEvent extends Sent<event.Event, event.EventJson> {}
export interface GameInfo extends Sent<catalog.GameInfo, catalog.GameInfoJson> {}
export interface GameRecord extends Sent<record.Record, record.RecordJson> {}
export interface Tenure extends Sent<record.Tenure, record.TenureJson> {
  player: Player;
}

export interface GameSummary extends Sent<backend.GameSummary, backend.GameSummaryJson> {
  updateTime: string;
}
export interface Notice extends Sent<backend.Notice, backend.NoticeJson> {
  time: string;
  turn?: { seat: number; player: Player };
  over?: { result: Result; players: Player[]; seating: Tenure[] };
}

export interface Update extends Sent<event.Update, event.UpdateJson> {
  /**
   * Set by `watch` when the server no longer knows the last version seen, as after a failover
   * that lost writes. Forget what was built from earlier events, and draw `view`.
   */
  restarted?: boolean;
}

/** A move's response has a view unless its request says `omitView: true`. */
export type ResponseTo<Request> = Request extends { omitView: true }
  ? Omit<MoveResponse, "view">
  : MoveResponse;

export type Move = view.MoveJson;
export type NewGameRequest = service.NewGameRequestJson;
export type ListGamesRequest = backend.ListGamesRequestJson;
export type ListNoticesRequest = backend.ListNoticesRequestJson;
export type BidRequest = ToGame<service.BidRequestJson>;
export type PlayRequest = ToGame<service.PlayRequestJson>;
export type GetViewRequest = ToGame<service.GetViewRequestJson>;
export type JoinGameRequest = ToGame<service.JoinGameRequestJson>;
export type ReplaceSeatRequest = ToGame<service.ReplaceSeatRequestJson>;
export type ResignRequest = ToGame<service.ResignRequestJson>;
export type EndGameRequest = ToGame<table.EndGameRequestJson>;
export type PauseGameRequest = ToGame<table.PauseGameRequestJson>;
export type SetAwayRequest = ToGame<table.SetAwayRequestJson>;
export type RenewWatchTokenRequest = ToGame<table.RenewWatchTokenRequestJson>;
export type WatchRequest = ToGame<service.WatchRequestJson>;
export type ListUpdatesRequest = ToGame<service.ListUpdatesRequestJson>;

export interface NewGameResponse
  extends Sent<service.NewGameResponse, service.NewGameResponseJson> {
  view: View;
}
export interface MoveResponse extends Sent<service.PlayResponse, service.PlayResponseJson> {
  view: View;
}
export interface RematchResponse extends Sent<table.RematchResponse, table.RematchResponseJson> {
  /** Missing only if the game is private, and the host has given the caller's seat away. */
  view: View;
}
export interface JoinGameResponse
  extends Sent<service.JoinGameResponse, service.JoinGameResponseJson> {
  view: View;
}
export interface ReplaceSeatResponse
  extends Sent<service.ReplaceSeatResponse, service.ReplaceSeatResponseJson> {
  view: View;
}
export interface ExpandRecordResponse
  extends Sent<steps.ExpandRecordResponse, steps.ExpandRecordResponseJson> {
  view: View;
}
export interface ListUpdatesResponse
  extends Sent<service.ListUpdatesResponse, service.ListUpdatesResponseJson> {}
export interface ListRulesResponse
  extends Sent<service.ListRulesResponse, service.ListRulesResponseJson> {}
export interface ListGamesResponse
  extends Sent<backend.ListGamesResponse, backend.ListGamesResponseJson> {
  games: GameSummary[];
}
export interface ListNoticesResponse
  extends Sent<backend.ListNoticesResponse, backend.ListNoticesResponseJson> {
  notices: Notice[];
}
