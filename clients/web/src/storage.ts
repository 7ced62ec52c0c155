/** What the browser remembers. Each table has its own key, so tabs never overwrite each other. */

const FORMAT = 1;
const TABLE = "cardtable.table.";
const KEPT_TABLES = 50;

/** The keys that this browser holds to one game. */
export interface SavedTable {
  gameId: string;
  seat?: number;
  token?: string;
  hostToken?: string;
  inviteCode?: string;
  /** Shows a private game to someone who has no seat. */
  watchToken?: string;
  savedAt?: number;
  /** Whether the game was over or gone when last looked up. Only such tables make room for others. */
  isDone?: boolean;
}

// Browsers may refuse storage. A game then lasts as long as its page.
const unsaved = new Map<string, string>();

function entries(): Map<string, string> {
  try {
    return new Map([...Object.entries<string>(localStorage), ...unsaved]);
  } catch {
    return unsaved;
  }
}

function parse<T>(text = "{}"): T | undefined {
  try {
    const { format, ...value } = JSON.parse(text);
    return format === FORMAT ? value : undefined;
  } catch {
    return undefined;
  }
}

export const load = <T>(key: string) => parse<T>(entries().get(key));

export function save(key: string, value: object): void {
  const text = JSON.stringify({ format: FORMAT, ...value });
  try {
    localStorage.setItem(key, text);
  } catch {
    unsaved.set(key, text);
  }
}

export function forget(key: string): void {
  if (!unsaved.delete(key) && entries().has(key)) localStorage.removeItem(key);
}

const keyOf = ({ gameId, seat }: SavedTable) => `${TABLE}${gameId}.${seat ?? "host"}`;

/** Newest first. */
export function savedTables(): SavedTable[] {
  return [...entries()]
    .flatMap(([key, text]) => (key.startsWith(TABLE) ? (parse<SavedTable>(text) ?? []) : []))
    .sort((a, b) => (b.savedAt ?? 0) - (a.savedAt ?? 0));
}

const listeners = new Set<() => void>();

/** Also reports what other tabs save. Returns the function that stops the calls. */
export function onTableSaved(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

export function saveTable(table: SavedTable): void {
  save(keyOf(table), { ...table, savedAt: Date.now() });
  for (const old of savedTables().slice(KEPT_TABLES)) if (old.isDone) forgetTable(old);
  for (const listener of listeners) listener();
}

export function markTable(table: SavedTable, isDone: boolean): void {
  const saved = load<SavedTable>(keyOf(table));
  if (saved && !!saved.isDone !== isDone) save(keyOf(table), { ...saved, isDone });
}

export const forgetTable = (table: SavedTable) => forget(keyOf(table));

/**
 * All that this browser holds to a game: the token of the seat asked for, or else of any seat, and
 * the other keys from wherever they were saved.
 */
export function findTable(gameId: string, seat?: number): SavedTable {
  const known = savedTables().filter((table) => table.gameId === gameId);
  const seats = known.filter((table) => table.token);
  const own = seats.find((table) => table.seat === seat) ?? seats[0];
  return {
    gameId,
    seat: own?.seat,
    token: own?.token,
    hostToken: known.find((table) => table.hostToken)?.hostToken,
    inviteCode: known.find((table) => table.hostToken)?.inviteCode,
    watchToken: known.find((table) => table.watchToken)?.watchToken,
  };
}

/** The token that shows the most of a game. */
export const readerToken = ({ token, hostToken, watchToken }: SavedTable) =>
  token ?? hostToken ?? watchToken;

/** Drops a seat's token, but not the other keys that were saved with it. */
export function giveUpSeat({ gameId, seat }: SavedTable): void {
  const { hostToken, inviteCode, watchToken } = findTable(gameId);
  forgetTable({ gameId, seat });
  if (hostToken || watchToken) saveTable({ gameId, hostToken, inviteCode, watchToken });
}
