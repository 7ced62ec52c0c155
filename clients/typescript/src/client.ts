import { type FollowedNotice, followNotices, iterGames } from "./backend.js";
import { milliseconds } from "./errors.js";
import { EXPAND_RECORD, Game } from "./game.js";
import type * as api from "./messages.js";
import { withRequestId } from "./retry.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";

/** A cardtable server. Calls that get no answer are retried, and none is applied twice. */
export class Client {
  readonly #transport: Transport;
  readonly #apiKey: string | undefined;

  /** @param url The server's HTTP address, with its path prefix if it has one. */
  constructor(url: string | URL = "http://127.0.0.1:8080", options: ClientOptions = {}) {
    this.#transport = new Transport(url, options);
    this.#apiKey = options.apiKey;
  }

  /** Lists the games, their presets and the house bots. */
  listRules(options?: CallOptions): Promise<api.ListRulesResponse> {
    return this.#transport.call({ ...options, name: "listRules", method: "GET", path: "v1/rules" });
  }

  /** Creates a game and returns its tokens. */
  newGame(request: api.NewGameRequest, options?: CallOptions): Promise<api.NewGameResponse> {
    return this.#transport.call({
      ...options,
      name: "newGame",
      method: "POST",
      path: "v1/games",
      fields: withRequestId(request),
      apiKey: this.#apiKey,
    });
  }

  /** Returns a page of the backend's games, in order of creation. Needs its key as `apiKey`. */
  listGames(
    request: api.ListGamesRequest = {},
    options?: CallOptions,
  ): Promise<api.ListGamesResponse> {
    return this.#transport.call({
      ...options,
      name: "listGames",
      method: "GET",
      path: "v1/games",
      fields: request,
      apiKey: this.#apiKey,
    });
  }

  /** Yields the games of every page of `listGames`. */
  iterGames(
    request: api.ListGamesRequest = {},
    options?: CallOptions,
  ): AsyncGenerator<api.GameSummary, void, undefined> {
    return iterGames(this, request, options);
  }

  /** Returns a page of the backend's notices, and can wait for one. Needs its key as `apiKey`. */
  listNotices(
    request: api.ListNoticesRequest = {},
    options?: CallOptions,
  ): Promise<api.ListNoticesResponse> {
    return this.#transport.call({
      ...options,
      name: "listNotices",
      method: "GET",
      path: "v1/notices",
      fields: request,
      apiKey: this.#apiKey,
      waitMs: milliseconds(request.wait ?? "0s"),
    });
  }

  /**
   * Yields each of the backend's notices with a cursor to resume from, and waits for more. It
   * throws `NOTICES_LOST` rather than skip a notice.
   */
  followNotices(
    request: api.ListNoticesRequest = {},
    options?: CallOptions,
  ): AsyncGenerator<FollowedNotice, never, undefined> {
    return followNotices(this, request, options);
  }

  /** Returns every step of a saved record, with all the hands. It needs no key. */
  expandRecord(record: api.GameRecord, options?: CallOptions): Promise<api.ExpandRecordResponse> {
    return this.#transport.call({ ...options, ...EXPAND_RECORD, fields: { record } });
  }

  /** A game as a seat, as the host or, with no token, as a spectator. This makes no call. */
  game(gameId: string, token?: string): Game {
    return new Game(this.#transport, gameId, token, this.#apiKey);
  }
}
