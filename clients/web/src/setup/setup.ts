import type { GameInfo, NewGameRequest } from "@cardtable/client";

export const USUAL_BOT = "heuristic";
/** Who may sit in a seat, beside the house bots. The brackets keep them from any bot's name. */
export const YOU = "(you)";
export const FRIEND = "(friend)";

const BOT_NAMES = ["Otter", "Fox", "Heron", "Lynx", "Badger"];
const USUAL_SEATS = 4;
/** How many turns in a row friends wait for the clock before a bot stands in. */
const AWAY_AFTER = 3;
/** What each move adds to a time bank, so that a long game does not run it dry. */
export const INCREMENT_SECONDS = 3;

export type Rules = Record<string, string | number | boolean | (number | undefined)[] | undefined>;

/** The choices in the set-up form. */
export interface Setup {
  game: string;
  preset: string;
  /** Only what differs from the preset. */
  rules: Rules;
  /** The other games' presets and house rules, for when the form is switched back to one. */
  shelved: Record<string, Pick<Setup, "preset" | "rules">>;
  seats: string[];
  /** 0 for no limit. */
  turnSeconds: number;
  bankSeconds: number;
  forfeit: boolean;
  hints: boolean;
  isPrivate: boolean;
}

export const botSeat = (bot: string, seat: number) => ({ bot, name: BOT_NAMES[seat] });

/** Fits wishes, perhaps left from another game or another server, to what this one offers. */
export function fit(games: GameInfo[], wishes: Partial<Setup> = {}) {
  const game = games.find(({ name }) => name === wishes.game) ?? games[0];
  const preset = game?.presets.find(({ name }) => name === wishes.preset) ?? game?.presets[0];
  if (!game || !preset) throw new Error("The server offers no game that this page can draw.");
  const wanted = wishes.seats ?? [];
  const count =
    [wanted.length, USUAL_SEATS].find((size) => preset.seatCounts.includes(size)) ??
    Math.max(...preset.seatCounts);
  const seats = Array.from({ length: count }, (_, seat) => {
    const wish = wanted[seat] ?? "";
    const isOffered = wish === FRIEND || game.bots.some(({ name }) => name === wish);
    if (isOffered) return wish;
    return seat === 0 ? YOU : USUAL_BOT;
  });
  const isSameGame = game.name === wishes.game;
  const setup: Setup = {
    game: game.name,
    preset: preset.name,
    rules: (isSameGame && wishes.rules) || {},
    shelved: wishes.shelved ?? {},
    seats,
    turnSeconds: wishes.turnSeconds ?? 0,
    bankSeconds: wishes.bankSeconds ?? 0,
    forfeit: wishes.forfeit ?? false,
    hints: wishes.hints ?? false,
    isPrivate: wishes.isPrivate ?? true,
  };
  return { game, preset, setup };
}

export function switchGame({ game, preset, rules, shelved }: Setup, to: string): Partial<Setup> {
  const back = shelved[to] ?? { preset: "", rules: {} };
  return { game: to, ...back, shelved: { ...shelved, [game]: { preset, rules } } };
}

function clockOf({ seats, turnSeconds, bankSeconds, forfeit }: Setup): NewGameRequest["clock"] {
  if (!turnSeconds && !bankSeconds) return undefined;
  return {
    ...(turnSeconds && { turn: `${turnSeconds}s` }),
    ...(bankSeconds && { bank: `${bankSeconds}s`, increment: `${INCREMENT_SECONDS}s` }),
    onTimeout: forfeit ? "TIMEOUT_ACTION_FORFEIT" : "TIMEOUT_ACTION_AUTO_PLAY",
    awayAfter: !forfeit && seats.includes(FRIEND) ? AWAY_AFTER : undefined,
  };
}

/** The rules as a request spells them: `a.b` is nested, and a list has an entry for each seat. */
function overrides({ rules, seats }: Setup): object {
  const request: Record<string, unknown> = {};
  for (const [name, given] of Object.entries(rules)) {
    if (given === undefined) continue;
    const value = Array.isArray(given) ? seats.map((_, seat) => given[seat] ?? 0) : given;
    const [field = name, inner] = name.split(".");
    request[field] = inner ? { ...(request[field] as object), [inner]: value } : value;
  }
  return request;
}

export function toRequest(setup: Setup, name: string): NewGameRequest {
  const { game, preset, seats, hints, isPrivate } = setup;
  const clock = clockOf(setup);
  const hasFriends = seats.includes(FRIEND);
  const hasPeople = hasFriends || seats.includes(YOU);
  return {
    [game]: { preset, ...overrides(setup) },
    seats: seats.map((sitter, seat) => {
      if (sitter === YOU) return { name };
      return sitter === FRIEND ? { open: true } : botSeat(sitter, seat);
    }),
    clock,
    // The host may be looking elsewhere when the last friend joins, so the clock waits for them.
    paused: hasFriends && !!clock,
    private: isPrivate,
    presence: hasFriends,
    allowRematch: hasPeople,
    allowHints: hints,
    // Each page paces bots for itself, but that would eat into a clock, and bots on their own
    // would finish before anyone looked.
    botDelay: clock || !hasPeople ? "1s" : undefined,
  };
}
