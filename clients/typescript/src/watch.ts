import { createParser, type EventSourceMessage } from "eventsource-parser";
import { Attempt } from "./attempt.js";
import { badResponse, CardtableError, errorFromBody, parseJson, unreachable } from "./errors.js";
import type { Update, WatchRequest } from "./messages.js";
import { Backoff } from "./retry.js";
import type { Call, CallOptions, Transport } from "./transport.js";

export interface WatchOptions extends CallOptions {
  /** Told `true` when the stream opens and `false` when it breaks. */
  onConnection?: (connected: boolean) => void;
  /** How long a stream may go without even a heartbeat before it is replaced. 45,000 by default. */
  idleTimeoutMs?: number;
}

/** Yields every version once and in order, over as many connections as it takes. */
export async function* watch(
  transport: Transport,
  call: Call,
  start: WatchRequest,
  { signal, onConnection, idleTimeoutMs = 45_000 }: WatchOptions,
): AsyncGenerator<Update, void, undefined> {
  let cursor = start;
  let restarted = false;
  // A server never reached may be a wrong URL. One that has answered is waited for, however long.
  const backoff = new Backoff(transport.retryForMs);
  for (;;) {
    const attempt = new Attempt(signal);
    let connected = false;
    try {
      const response = await transport.open({ ...call, fields: cursor }, attempt);
      if (response.status === 204) return;
      const type = response.headers.get("content-type");
      if (!response.body || !type?.includes("text/event-stream")) {
        throw badResponse(response.status);
      }
      backoff.neverGiveUp();
      connected = true;
      onConnection?.(true);
      for await (const { event, data } of readEvents(response.body, attempt, idleTimeoutMs)) {
        if (event === "error") throw errorFromBody(data, response.status);
        if (event) continue;
        const update = parseJson<Update>(data, response.status);
        cursor = { after: update.etag };
        backoff.reset();
        signal?.throwIfAborted();
        yield restarted ? { ...update, restarted } : update;
        restarted = false;
        if (update.view?.status === "GAME_STATUS_OVER") return;
      }
      throw unreachable(new Error("The stream ended before the game did."));
    } catch (error) {
      if (error instanceof CardtableError && error.reason === "UNKNOWN_ETAG") {
        cursor = {};
        restarted = true;
      } else {
        if (connected && !signal?.aborted) onConnection?.(false);
        await backoff.after(error, signal);
      }
    } finally {
      attempt.close();
    }
  }
}

async function* readEvents(body: ReadableStream<Uint8Array>, attempt: Attempt, idleMs: number) {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  const ready: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => ready.push(message) });
  for (;;) {
    const { done, value } = await attempt.within(idleMs, reader.read());
    if (done) return;
    parser.feed(decoder.decode(value, { stream: true }));
    yield* ready.splice(0);
  }
}
