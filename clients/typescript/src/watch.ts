import { sleep, throwIfAborted } from "./abort.js";
import { Attempt } from "./attempt.js";
import { CardtableError, errorFromStatus } from "./errors.js";
import type { Update, WatchRequest } from "./messages.js";
import { takePollSlot } from "./poll-slots.js";
import { Backoff } from "./retry.js";
import type { Socket } from "./socket.js";
import { batchCall, type Call, type CallOptions, type Transport } from "./transport.js";

export interface WatchOptions extends CallOptions {
  /** Told `true` when the watch reaches the server and `false` when it cannot. */
  onConnection?: (connected: boolean) => void;
  /** How long a watch may go without even a heartbeat before it reconnects. 45,000 by default. */
  idleTimeoutMs?: number;
}

/** Well within the minute after which many proxies cut a silent call. */
const LONG_POLL_MS = 25_000;
/** A short poll leaves its connection free most of the time, yet still counts for presence. */
const SHORT_POLL_MS = 100;
const SHORT_POLL_PAUSE_MS = 500;

interface Page {
  updates: Update[];
  /** A poll's cursor, which also remembers who was connected. */
  nextAfter?: string;
  finished?: boolean;
}

/**
 * Yields every version once and in order, over the socket or else by polling.
 * @param listUpdates The game's `ListUpdates` call, without its cursor.
 */
export async function* watch(
  transport: Transport,
  listUpdates: Call,
  { views, ...start }: WatchRequest,
  { signal, onConnection, idleTimeoutMs = 45_000 }: WatchOptions,
): AsyncGenerator<Update, void, undefined> {
  let cursor: WatchRequest = start;
  let restarted = false;
  let state: "new" | "connected" | "lost" = "new";
  // A server never reached may be a wrong URL. One that has answered is waited for, however long.
  const backoff = new Backoff(transport.retryForMs);

  async function* pages(attempt: Attempt): AsyncGenerator<Page> {
    const call = { ...listUpdates, fields: { ...cursor, views } };
    // After a failure, a plain call comes first: its answer proves that the game can be read.
    const socket = state === "lost" ? undefined : await transport.socket?.open();
    if (socket) yield* stream(socket, call, attempt, idleTimeoutMs);
    else if (state === "connected") yield await poll(transport, call, attempt, idleTimeoutMs);
    else yield await transport.attempt<Page>(call, attempt);
  }

  for (;;) {
    const attempt = new Attempt(signal);
    try {
      for await (const { updates, nextAfter, finished } of pages(attempt)) {
        if (state !== "connected") onConnection?.(true);
        state = "connected";
        backoff.neverGiveUp();
        for (const update of updates) {
          backoff.reset();
          if (update.heartbeat) continue;
          throwIfAborted(signal);
          cursor = { after: update.etag };
          yield restarted ? { ...update, restarted } : update;
          restarted = false;
          if (update.view?.status === "GAME_STATUS_OVER") return;
        }
        if (finished) return;
        if (nextAfter) cursor = { after: nextAfter };
      }
    } catch (error) {
      if (error instanceof CardtableError && error.reason === "UNKNOWN_ETAG") {
        cursor = {};
        restarted = true;
      } else {
        if (state !== "lost" && !signal?.aborted) onConnection?.(false);
        state = "lost";
        await backoff.after(error, signal);
      }
    } finally {
      attempt.close();
    }
  }
}

async function* stream(socket: Socket, call: Call, attempt: Attempt, idleMs: number) {
  const inbox = socket.start(batchCall({ ...call, name: "watch" }), attempt.signal);
  yield { updates: [] };
  for (;;) {
    const { status, update, done } = await attempt.within(idleMs, inbox.next());
    if (status) throw errorFromStatus(status);
    yield { updates: update ? [update] : [], finished: done };
  }
}

async function poll(transport: Transport, call: Call, attempt: Attempt, idleMs: number) {
  const mayHold = await takePollSlot(transport.base, attempt.signal);
  const waitMs = mayHold ? Math.ceil(Math.min(LONG_POLL_MS, idleMs / 2)) : SHORT_POLL_MS;
  const fields = { ...call.fields, wait: `${waitMs / 1000}s` };
  const page = await transport.attempt<Page>({ ...call, fields, waitMs }, attempt);
  if (!mayHold && !page.updates.length) await sleep(SHORT_POLL_PAUSE_MS, attempt.signal);
  return page;
}
