import { MAX_TIMER_MS, throwIfAborted } from "./abort.js";
import { unreachable } from "./errors.js";

/** One try at a call or a watch, which the caller's signal or a timeout can cut short. */
export class Attempt {
  readonly #controller = new AbortController();
  readonly #caller: AbortSignal | undefined;
  readonly #abort = () => this.#controller.abort();
  readonly signal = this.#controller.signal;

  constructor(caller?: AbortSignal) {
    throwIfAborted(caller);
    caller?.addEventListener("abort", this.#abort);
    this.#caller = caller;
  }

  /** Awaits one step of network I/O. Any failure of it becomes `UNREACHABLE`. */
  async within<T>(timeoutMs: number, step: Promise<T>): Promise<T> {
    const timer = setTimeout(this.#abort, Math.min(timeoutMs, MAX_TIMER_MS));
    try {
      return await step;
    } catch (cause) {
      throw unreachable(this.signal.aborted ? new Error(`Silent for ${timeoutMs} ms.`) : cause);
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    this.#caller?.removeEventListener("abort", this.#abort);
    this.#abort();
  }
}
