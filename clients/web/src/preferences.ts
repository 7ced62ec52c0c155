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
  /** How to be told of one's turn while the tab is out of sight. */
  sound: boolean;
  notifications: boolean;
  /** The last game set up, to offer again. */
  setup?: Setup;
}

const DEFAULTS: Preferences = {
  name: "",
  pace: "Normal",
  fourColours: false,
  sound: true,
  notifications: false,
};

let current = { ...DEFAULTS, ...load<object>(KEY) };
const listeners = new Set<(preferences: Preferences) => void>();

/** As stored, since another tab may have changed them. */
export const preferences = (): Preferences => ({ ...DEFAULTS, ...load<object>(KEY) });

export const pace = () => PACES[current.pace] ?? 1;

export function prefer(change: Partial<Preferences>): void {
  current = { ...preferences(), ...change };
  save(KEY, current);
  for (const listener of listeners) listener(current);
}

export function usePreferences(): Preferences {
  const [shown, setPreferences] = useState(current);
  useEffect(() => {
    listeners.add(setPreferences);
    return () => void listeners.delete(setPreferences);
  }, []);
  return shown;
}
