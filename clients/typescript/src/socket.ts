import { onAbort } from "./abort.js";
import { errorFromStatus, type Status } from "./errors.js";
import type { Update } from "./messages.js";

/** As much of a WebSocket as the SDK uses. Browsers, React Native, Node and `ws` all have it. */
export interface WebSocketLike {
  send(text: string): void;
  close(): void;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

/** A `BatchResult`. A call's response is under the call's name. */
export interface Result {
  id: string;
  status?: Status;
  update?: Update;
  done?: boolean;
  [response: string]: unknown;
}

/** How long the handshake may take. */
const OPENING_MS = 5000;
/** How long an item may go without any message from the server before we ping. */
const PING_AFTER_MS = 1000;
/** How long a ping may go unanswered before the socket counts as dead. */
const PONG_MS = 3000;
/** How long an unused socket is kept for the next game. It also keeps Node from exiting. */
const LINGER_MS = 1000;
/** How many results are kept for a slow reader, whose watch then resumes from its cursor. */
const MAX_UNREAD = 1000;
/** The server answers at once when asked to end a watch that does not exist. */
const PING = { id: "ping", unwatch: { id: "none" } };
/** Refusals that another replica would not give, so a new connection may help. */
const REASONS_TO_RECONNECT = ["SHUTTING_DOWN", "GAME_TOO_NEW"];

/** The results of one call or watch, in order. */
export class Inbox {
  readonly unread: Result[] = [];
  #failure?: Error;
  #wake?: () => void;

  /** Rejects once everything has been read from an inbox that has ended. */
  async next(): Promise<Result> {
    for (;;) {
      const result = this.unread.shift();
      if (result) return result;
      if (this.#failure) throw this.#failure;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  add(result: Result): void {
    this.unread.push(result);
    this.#wake?.();
  }

  end(why: string): void {
    this.#failure = new Error(why);
    this.#wake?.();
  }
}

/** One connection to `/v1/socket`, shared by calls and watches. It retries nothing. */
export class Socket {
  state: "opening" | "open" | "closed" = "opening";
  /** Says whether the server has answered on it. A proxy may accept an upgrade and pass nothing. */
  readonly opened: Promise<boolean>;
  readonly #wire: WebSocketLike;
  readonly #inboxes = new Map<string, Inbox>();
  #settleOpened!: (isOpen: boolean) => void;
  #lastId = 0;
  #silence?: ReturnType<typeof setTimeout>;
  #linger?: ReturnType<typeof setTimeout>;

  constructor(wire: WebSocketLike) {
    this.#wire = wire;
    this.opened = new Promise((resolve) => {
      this.#settleOpened = resolve;
    });
    this.#silence = setTimeout(() => this.#close(), OPENING_MS);
    wire.addEventListener("open", () => this.#ping());
    wire.addEventListener("message", ({ data }) => this.#receive(data));
    wire.addEventListener("error", () => this.#close());
    wire.addEventListener("close", () => this.#close());
  }

  /** Sends a `BatchCall`, and collects its results until the signal is aborted. */
  start(item: object, signal: AbortSignal): Inbox {
    const [id, inbox] = [String(++this.#lastId), new Inbox()];
    if (this.state === "closed") {
      inbox.end("The socket is closed.");
      return inbox;
    }
    this.#send({ id, ...item });
    this.#inboxes.set(id, inbox);
    clearTimeout(this.#linger);
    this.#silence ??= setTimeout(() => this.#ping(), PING_AFTER_MS);
    onAbort(signal, () => this.#abandon(id, "watch" in item));
    return inbox;
  }

  #send(item: object): void {
    if (this.state !== "closed") this.#wire.send(JSON.stringify(item));
  }

  #ping(): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#close(), PONG_MS);
    this.#send(PING);
  }

  #receive(data: unknown): void {
    if (this.state === "closed") return;
    const result = parseResult(data);
    if (!result) {
      this.#close();
      return;
    }
    clearTimeout(this.#silence);
    this.#silence = undefined;
    if (this.state === "opening") {
      this.state = "open";
      this.#settleOpened(true);
      this.#closeIfUnused();
    }
    const { id, update, status } = result;
    const inbox = this.#inboxes.get(id);
    if (!inbox) return;
    inbox.add(result);
    if (!update) this.#forget(id);
    else if (inbox.unread.length >= MAX_UNREAD) this.#abandon(id, true);
    if (status && REASONS_TO_RECONNECT.includes(errorFromStatus(status).reason)) this.#close();
  }

  #abandon(id: string, isWatch: boolean): void {
    const inbox = this.#inboxes.get(id);
    if (!inbox) return;
    inbox.end("The results were not waited for.");
    this.#forget(id);
    if (isWatch) this.#send({ id: `un${id}`, unwatch: { id } });
  }

  #forget(id: string): void {
    this.#inboxes.delete(id);
    this.#closeIfUnused();
  }

  #closeIfUnused(): void {
    if (!this.#inboxes.size) this.#linger = setTimeout(() => this.#close(), LINGER_MS);
  }

  #close(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    clearTimeout(this.#silence);
    clearTimeout(this.#linger);
    this.#settleOpened(false);
    for (const inbox of this.#inboxes.values()) inbox.end("The socket closed.");
    this.#inboxes.clear();
    this.#wire.close();
  }
}

function parseResult(data: unknown): Result | undefined {
  try {
    return JSON.parse(String(data));
  } catch {
    return undefined;
  }
}
