/** Waiting and aborting, with only the parts of `AbortSignal` that React Native has too. */

/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function throwIfAborted(signal?: AbortSignal): void {
  if (!signal?.aborted) return;
  throw signal.reason ?? Object.assign(new Error("The call was aborted."), { name: "AbortError" });
}

/** Calls the listener when the signal is aborted, or at once if it already is. */
export function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener);
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  throwIfAborted(signal);
  await new Promise<void>((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, Math.min(ms, MAX_TIMER_MS));
    signal?.addEventListener("abort", wake);
  });
  throwIfAborted(signal);
}
