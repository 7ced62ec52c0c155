import { useEffect, useState } from "preact/hooks";
import type { Setup } from "./setup/setup";
import { load, save } from "./storage";

const KEY = "cardtable.preferences";

/** What each pace multiplies the table's pauses by. */
export const PACES = { Relaxed: 1.6, Normal: 1, Fast: 0.45, Instant: 0 };

interface Preferences {
  name: string;
  pace: keyof typeof PACES;
  fourColours: boolean;
  /** The last game set up, to offer again. */
  setup?: Setup;
}

let current: Preferences = { name: "", pace: "Normal", fourColours: false, ...load<object>(KEY) };
const listeners = new Set<(preferences: Preferences) => void>();

export const pace = () => PACES[current.pace] ?? 1;

export function prefer(change: Partial<Preferences>): void {
  current = { ...current, ...change };
  save(KEY, current);
  for (const listener of listeners) listener(current);
}

export function usePreferences(): Preferences {
  const [preferences, setPreferences] = useState(current);
  useEffect(() => {
    listeners.add(setPreferences);
    return () => void listeners.delete(setPreferences);
  }, []);
  return preferences;
}
