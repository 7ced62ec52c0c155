import { sleep, throwIfAborted } from "./abort.js";
import { CardtableError } from "./errors.js";

const FIRST_PAUSE_MS = 100;
const MAX_PAUSE_MS = 4000;

/** A request id of 128 random bits. Every call that takes one makes its own unless given one. */
export function newRequestId(): string {
  const words = new Uint32Array(4);
  // crypto.randomUUID is missing from pages served over plain HTTP, and React Native has no crypto.
  if (typeof globalThis.crypto?.getRandomValues === "function") crypto.getRandomValues(words);
  else words.set(words.map(() => (Math.random() * 2 ** 32) ^ (performance.now() * 1000)));
  return Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
}

/** The pauses between attempts: growing, and random so that clients do not return in step. */
export class Backoff {
  #failures = 0;
  #giveUpAt: number;

  constructor(budgetMs: number) {
    this.#giveUpAt = performance.now() + budgetMs;
  }

  reset(): void {
    this.#failures = 0;
  }

  neverGiveUp(): void {
    this.#giveUpAt = Number.POSITIVE_INFINITY;
  }

  /** Waits for the next attempt, or throws `error` if there should be none. */
  async after(error: unknown, signal?: AbortSignal): Promise<void> {
    throwIfAborted(signal);
    if (!(error instanceof CardtableError && error.retryable)) throw error;
    const ceiling = Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.#failures++);
    const pause = (error.retryAfterMs ?? 0) + ceiling * (0.25 + 0.75 * Math.random());
    if (performance.now() + pause > this.#giveUpAt) throw error;
    await sleep(pause, signal);
  }
}

/** Fixes a request's id before its first attempt, so that every retry has the same one. */
export function withRequestId(request: { requestId?: string }): object {
  return { ...request, requestId: request.requestId || newRequestId() };
}
