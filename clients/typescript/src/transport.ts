import { Attempt } from "./attempt.js";
import {
  CardtableError,
  type ErrorReason,
  errorFromBody,
  errorFromStatus,
  parseJson,
} from "./errors.js";
import { Backoff } from "./retry.js";
import { SharedSocket } from "./shared-socket.js";
import type { WebSocketLike } from "./socket.js";

export interface ClientOptions {
  /** An API key or a backend's key. It is sent with every call that has no token. */
  apiKey?: string;
  /** How long one attempt waits for an answer. 10,000 by default. */
  timeoutMs?: number;
  /** How long a call goes on retrying. 60,000 by default; 0 turns retries off. */
  retryForMs?: number;
  /** Used instead of the global `fetch`. It gets every call, unless `WebSocket` is given too. */
  fetch?: (url: URL, init: RequestInit) => Promise<Response>;
  /** Used instead of the global `WebSocket`, which Node 20 lacks. `null` turns the socket off. */
  WebSocket?: (new (url: string) => WebSocketLike) | null;
}

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. A move may still be applied. */
  signal?: AbortSignal;
}

export interface Call extends CallOptions {
  /** Its field in `BatchCall`. */
  name: string;
  method: "GET" | "POST" | "DELETE";
  path: string;
  gameId?: string;
  /** The query of a GET, or the body of a POST. */
  fields?: object;
  token?: string;
  apiKey?: string;
  /** How long the server has been asked to hold the call. */
  waitMs?: number;
}

/** Makes calls, over the socket while a watch has it open and else over HTTP, and retries them. */
export class Transport {
  /** The server's URL, with a final slash. It is text because React Native's `URL` is incomplete. */
  readonly base: string;
  readonly socket?: SharedSocket;
  readonly retryForMs: number;
  readonly #timeoutMs: number;
  readonly #fetch: (url: string, init: RequestInit) => Promise<Response>;

  constructor(url: string | URL, options: ClientOptions) {
    const [address] = /^https?:\/\/[^/?#\s]+[^?#]*/i.exec(String(url).trim()) ?? [];
    if (!address) throw new TypeError("The server's URL must start with http:// or https://.");
    this.base = address.replace(/\/?$/, "/");
    this.retryForMs = options.retryForMs ?? 60_000;
    this.#timeoutMs = options.timeoutMs ?? 10_000;
    // A caller's own fetch may add headers that a proxy needs, which a socket would go without.
    const { fetch: send, WebSocket = send ? null : globalThis.WebSocket } = options;
    this.#fetch = (target, init) => (send ? send(new URL(target), init) : fetch(target, init));
    const socketUrl = `${this.base.replace(/^https?/i, webSocketScheme)}v1/socket`;
    if (WebSocket) this.socket = new SharedSocket(() => new WebSocket(socketUrl));
  }

  async call<T>(call: Call): Promise<T> {
    const backoff = new Backoff(this.retryForMs && this.retryForMs + (call.waitMs ?? 0));
    for (;;) {
      const attempt = new Attempt(call.signal);
      try {
        return await this.attempt(call, attempt);
      } catch (error) {
        await backoff.after(error, call.signal);
      } finally {
        attempt.close();
      }
    }
  }

  /** Makes the call once. */
  async attempt<T>(call: Call, attempt: Attempt): Promise<T> {
    const timeoutMs = this.#timeoutMs + (call.waitMs ?? 0);
    const socket = this.socket?.ifOpen;
    if (socket) {
      const inbox = socket.start(batchCall(call), attempt.signal);
      const result = await attempt.within(timeoutMs, inbox.next());
      if (result.status) throw errorFromStatus(result.status);
      return result[call.name] as T;
    }
    const response = await attempt.within(timeoutMs, this.#request(call, attempt.signal));
    const text = await attempt.within(this.#timeoutMs, response.text());
    if (!response.ok) throw errorFromBody(text, response.status, response.headers);
    return parseJson(text, response.status);
  }

  #request(call: Call, signal: AbortSignal): Promise<Response> {
    const { method, path, fields = {} } = call;
    const { token, apiKey } = credentialsOf(call);
    const headers: Record<string, string> = {};
    const init: RequestInit = { method, headers, signal, cache: "no-store" };
    if (token) headers.authorization = `Bearer ${token}`;
    if (apiKey) headers["x-api-key"] = apiKey;
    if (method !== "POST") return this.#fetch(this.base + path + queryOf(fields), init);
    headers["content-type"] = "application/json";
    return this.#fetch(this.base + path, { ...init, body: JSON.stringify(fields) });
  }
}

const webSocketScheme = (http: string) => http.toLowerCase().replace("http", "ws");

/** A call as the socket carries it, less its id. */
export function batchCall(call: Call): object {
  const { name, gameId, fields } = call;
  return { ...credentialsOf(call), [name]: { gameId, ...fields } };
}

/** A list is given by repeating its name. */
function queryOf(fields: object): string {
  const pairs = Object.entries(fields).flatMap(([name, given]) =>
    [given ?? []]
      .flat()
      .filter((value) => value !== false)
      .map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return pairs.length ? `?${pairs.join("&")}` : "";
}

const credentialsOf = ({ token, apiKey }: Call) => ({
  token: token ? sendable(token, "token", "INVALID_TOKEN") : undefined,
  apiKey: apiKey ? sendable(apiKey, "API key", "INVALID_API_KEY") : undefined,
});

/** Left to `fetch`, a bad header would look like a network failure, and quote the secret. */
function sendable(secret: string, what: string, reason: ErrorReason): string {
  if (/^[ -~]*$/.test(secret.trim())) return secret.trim();
  const message = `The ${what} has characters that no ${what} has. Copy it again.`;
  throw new CardtableError(message, reason, "UNAUTHENTICATED");
}
