import { onAbort } from "./abort.js";

/** Half of the six connections that a browser, with all its tabs, makes to one HTTP/1.1 server. */
const SLOTS = 3;

/**
 * Says whether a long poll may be held, and keeps its place until the signal is aborted. In a
 * browser, six of them would block every other call. The count needs Web Locks, so a page served
 * over plain HTTP holds none.
 */
export async function takePollSlot(server: string, signal: AbortSignal): Promise<boolean> {
  if (typeof document === "undefined") return true;
  for (let slot = 0; slot < SLOTS && navigator.locks; slot++) {
    if (await tryLock(`cardtable poll ${slot} at ${server}`, signal)) return true;
  }
  return false;
}

function tryLock(name: string, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const hold = (lock: Lock | null) => {
      resolve(!!lock);
      return lock && new Promise<void>((release) => onAbort(signal, release));
    };
    navigator.locks.request(name, { ifAvailable: true }, hold).catch(() => resolve(false));
  });
}
