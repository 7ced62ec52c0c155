import { milliseconds } from "./errors.js";
import type * as api from "./messages.js";
import { withRequestId } from "./retry.js";
import type { Call, CallOptions, Transport } from "./transport.js";
import { type WatchOptions, watch } from "./watch.js";

/** One game, as one token sees it. It holds no state: get one from `Client.game`. */
export class Game {
  readonly #transport: Transport;
  readonly #token: string | undefined;
  readonly id: string;

  constructor(transport: Transport, id: string, token?: string) {
    this.#transport = transport;
    this.#token = token;
    this.id = id;
  }

  /** Shows the game now. */
  async view(request: api.GetViewRequest = {}, options?: CallOptions): Promise<api.View> {
    return (await this.#get<{ view: api.View }>("/view", request, options)).view;
  }

  /** Bids `{ tricks }`, or answers the offer of a blind bid with `{ blind }`. */
  bid(request: api.BidRequest, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("/bid", request, options);
  }

  /** Plays `{ card }`, or picks the top card up with `{ pickUp: true }`. */
  play(request: api.PlayRequest, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("/play", request, options);
  }

  /** Makes a move of any kind, through `bid` or `play`. */
  move(
    request: api.BidRequest & api.PlayRequest,
    options?: CallOptions,
  ): Promise<api.MoveResponse> {
    const bids = request.tricks !== undefined || request.blind !== undefined;
    return bids ? this.bid(request, options) : this.play(request, options);
  }

  /** Takes an open seat. Give the response's token to `Client.game` to play it. */
  join(request: api.JoinGameRequest, options?: CallOptions): Promise<api.JoinGameResponse> {
    return this.#post("/join", request, options);
  }

  /** Gives a seat to a bot, reopens it or renews its token. For the host, or that seat. */
  replaceSeat(
    request: api.ReplaceSeatRequest,
    options?: CallOptions,
  ): Promise<api.ReplaceSeatResponse> {
    return this.#post("/replace-seat", request, options);
  }

  /** Forfeits the game. */
  resign(request: api.ResignRequest = {}, options?: CallOptions): Promise<api.MoveResponse> {
    return this.#post("/resign", request, options);
  }

  /**
   * Yields every version once and in order, and ends after the last. It starts with the current
   * view unless given `after` or `fromStart`, and reconnects by itself.
   */
  watch(
    request: api.WatchRequest = {},
    options: WatchOptions = {},
  ): AsyncGenerator<api.Update, void, undefined> {
    return watch(this.#transport, this.#route("GET", "/watch"), request, options);
  }

  /** Returns a page of what `watch` would yield. */
  listUpdates(
    request: api.ListUpdatesRequest = {},
    options?: CallOptions,
  ): Promise<api.ListUpdatesResponse> {
    const waitMs = milliseconds(request.wait ?? "0s");
    return this.#get("/updates", request, { ...options, waitMs });
  }

  /** Returns a finished game with its seed and moves. */
  async record(options?: CallOptions): Promise<api.GameRecord> {
    return (await this.#get<{ record: api.GameRecord }>("/record", {}, options)).record;
  }

  /** Deletes the game. For the host. */
  async delete(options?: CallOptions): Promise<void> {
    await this.#transport.call({ ...options, ...this.#route("DELETE", "") });
  }

  #get<T>(action: string, fields: object, options?: Partial<Call>): Promise<T> {
    return this.#transport.call({ ...options, ...this.#route("GET", action), fields });
  }

  #post<T>(action: string, request: { requestId?: string }, options?: CallOptions): Promise<T> {
    const fields = withRequestId(request);
    return this.#transport.call({ ...options, ...this.#route("POST", action), fields });
  }

  #route(method: Call["method"], action: string): Call {
    return { method, path: `v1/games/${encodeURIComponent(this.id)}${action}`, token: this.#token };
  }
}
