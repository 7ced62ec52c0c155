import { milliseconds } from "./errors.js";
import type * as api from "./messages.js";
import { withRequestId } from "./retry.js";
import type { Call, CallOptions, Transport } from "./transport.js";
import { type WatchOptions, watch } from "./watch.js";

/** Where each of a game's calls is in REST, after the game's id. */
const PATHS = {
  getView: "/view",
  bid: "/bid",
  play: "/play",
  joinGame: "/join",
  replaceSeat: "/replace-seat",
  resign: "/resign",
  endGame: "/end",
  pauseGame: "/pause",
  setAway: "/away",
  rematch: "/rematch",
  getHint: "/hint",
  listUpdates: "/updates",
  getRecord: "/record",
  renewWatchToken: "/watch-token",
  deleteGame: "",
};
type CallName = keyof typeof PATHS;

export const EXPAND_RECORD: Call = {
  name: "expandRecord",
  method: "POST",
  path: "v1/records/expand",
};

/** One game, as one token sees it. It holds no state: get one from `Client.game`. */
export class Game {
  readonly #transport: Transport;
  readonly #token: string | undefined;
  readonly #apiKey: string | undefined;
  readonly id: string;

  constructor(transport: Transport, id: string, token?: string, apiKey?: string) {
    this.#transport = transport;
    this.#token = token;
    // A backend's key serves as its games' host token.
    this.#apiKey = token ? undefined : apiKey;
    this.id = id;
  }

  /** Shows the game now. */
  async view(request: api.GetViewRequest = {}, options?: CallOptions): Promise<api.View> {
    return (await this.#get<{ view: api.View }>("getView", request, options)).view;
  }

  /** Bids `{ tricks }`, or answers the offer of a blind bid with `{ blind }`. */
  bid<R extends api.BidRequest>(request: R, options?: CallOptions): Promise<api.ResponseTo<R>> {
    return this.#post("bid", request, options);
  }

  /** Plays `{ card }`, or picks the top card up with `{ pickUp: true }`. */
  play<R extends api.PlayRequest>(request: R, options?: CallOptions): Promise<api.ResponseTo<R>> {
    return this.#post("play", request, options);
  }

  /** Makes a move of any kind, through `bid` or `play`. */
  move<R extends api.BidRequest & api.PlayRequest>(
    request: R,
    options?: CallOptions,
  ): Promise<api.ResponseTo<R>> {
    const bids = request.tricks !== undefined || request.blind !== undefined;
    return bids ? this.bid(request, options) : this.play(request, options);
  }

  /** Takes an open seat. Give the response's token to `Client.game` to play it. */
  join(request: api.JoinGameRequest, options?: CallOptions): Promise<api.JoinGameResponse> {
    return this.#post("joinGame", request, options);
  }

  /** Gives a seat to a bot, reopens it, or renews or adds a token. For the host, or that seat. */
  replaceSeat(
    request: api.ReplaceSeatRequest,
    options?: CallOptions,
  ): Promise<api.ReplaceSeatResponse> {
    return this.#post("replaceSeat", request, options);
  }

  /** Forfeits the game. The host names the `seat` that loses. */
  resign(request: api.ResignRequest = {}, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("resign", request, options);
  }

  /** Ends the game with no winners and no losers. For the host. */
  end(request: api.EndGameRequest = {}, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("endGame", request, options);
  }

  /** Stops all moves and clocks with `{ paused: true }`, or lets them go on. For the host. */
  pause(request: api.PauseGameRequest, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("pauseGame", request, options);
  }

  /** Has a bot move for this seat with `{ away: true }`, or stop. The host names the `seat`. */
  setAway(request: api.SetAwayRequest, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("setAway", request, options);
  }

  /** Asks for the one new game at this finished table. The same token works in it. */
  rematch(options?: CallOptions): Promise<api.RematchResponse> {
    return this.#post("rematch", {}, options);
  }

  /** Returns a private game's new watch token, and ends the old one. For the host. */
  async renewWatchToken(
    request: api.RenewWatchTokenRequest = {},
    options?: CallOptions,
  ): Promise<string> {
    const renewed = this.#post<{ watchToken: string }>("renewWatchToken", request, options);
    return (await renewed).watchToken;
  }

  /** Says what the `heuristic` bot would do in the place of the seat to move. */
  async hint(options?: CallOptions): Promise<api.Move> {
    return (await this.#get<{ move: api.Move }>("getHint", {}, options)).move;
  }

  /**
   * Yields every version once and in order, and ends after the last. It starts with the current
   * view unless given `after` or `fromStart`, and reconnects by itself. In a game with `presence`,
   * it also yields updates of version 0 that say who is connected.
   */
  watch(
    request: api.WatchRequest = {},
    options: WatchOptions = {},
  ): AsyncGenerator<api.Update, void, undefined> {
    return watch(this.#transport, this.#route("GET", "listUpdates"), request, options);
  }

  /** Returns a page of what `watch` would yield. */
  listUpdates(
    request: api.ListUpdatesRequest = {},
    options?: CallOptions,
  ): Promise<api.ListUpdatesResponse> {
    const waitMs = milliseconds(request.wait ?? "0s");
    return this.#get("listUpdates", request, { ...options, waitMs });
  }

  /** Returns a finished game with its seed and moves. */
  async record(options?: CallOptions): Promise<api.GameRecord> {
    return (await this.#get<{ record: api.GameRecord }>("getRecord", {}, options)).record;
  }

  /** Returns every step of a finished game, with all the hands. For whoever may read its record. */
  expandRecord(options?: CallOptions): Promise<api.ExpandRecordResponse> {
    const secrets = { token: this.#token, apiKey: this.#apiKey };
    const fields = { gameId: this.id };
    return this.#transport.call({ ...options, ...EXPAND_RECORD, ...secrets, fields });
  }

  /** Says who had each seat of a finished game from which move, and what was played for them. */
  async seating(options?: CallOptions): Promise<api.Tenure[]> {
    const fields = { seating: true };
    return (await this.#get<{ seating: api.Tenure[] }>("getRecord", fields, options)).seating;
  }

  /** Deletes the game. For the host. */
  async delete(options?: CallOptions): Promise<void> {
    await this.#transport.call({ ...options, ...this.#route("DELETE", "deleteGame") });
  }

  #get<T>(name: CallName, fields: object, options?: Partial<Call>): Promise<T> {
    return this.#transport.call({ ...options, ...this.#route("GET", name), fields });
  }

  #post<T>(name: CallName, request: { requestId?: string }, options?: CallOptions): Promise<T> {
    const fields = withRequestId(request);
    return this.#transport.call({ ...options, ...this.#route("POST", name), fields });
  }

  #route(method: Call["method"], name: CallName): Call {
    const path = `v1/games/${encodeURIComponent(this.id)}${PATHS[name]}`;
    return { name, method, path, gameId: this.id, token: this.#token, apiKey: this.#apiKey };
  }
}
