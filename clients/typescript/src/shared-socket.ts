import { Socket, type WebSocketLike } from "./socket.js";

const FIRST_REST_MS = 500;
const MAX_REST_MS = 60_000;

/** A client's one socket. It is opened on demand, and ever less often while opening fails. */
export class SharedSocket {
  readonly #connect: () => WebSocketLike;
  #socket?: Socket;
  #failures = 0;
  #restUntil = 0;

  constructor(connect: () => WebSocketLike) {
    this.#connect = connect;
  }

  get ifOpen(): Socket | undefined {
    return this.#socket?.state === "open" ? this.#socket : undefined;
  }

  /** The socket, if one can be had. After a failure, the next try is made in the background. */
  async open(): Promise<Socket | undefined> {
    const isClosed = !this.#socket || this.#socket.state === "closed";
    if (isClosed && performance.now() >= this.#restUntil) this.#try();
    if (!this.#failures) await this.#socket?.opened;
    return this.ifOpen;
  }

  #try(): void {
    try {
      this.#socket = new Socket(this.#connect());
      this.#socket.opened.then((isOpen) => this.#count(isOpen));
    } catch {
      // A page's security policy may forbid the socket outright.
      this.#count(false);
    }
  }

  #count(hasOpened: boolean): void {
    const rest = Math.min(MAX_REST_MS, FIRST_REST_MS * 2 ** this.#failures);
    this.#restUntil = hasOpened ? 0 : performance.now() + rest;
    this.#failures = hasOpened ? 0 : this.#failures + 1;
  }
}
