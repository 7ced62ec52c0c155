import type { Game, Update, View } from "@cardtable/client";
import type { Presence } from "./presence";

/** A little over the 15 s between the server's heartbeats. */
const IDLE_TIMEOUT_MS = 20_000;
/** How long the watch may lag behind a call's own reply. */
const GRACE_MS = 1000;
/** With as little time as this for a move, the next heartbeat is too long to wait for. */
const SHORT_CLOCK_SECONDS = 120;
const QUIET_ON_THE_CLOCK_MS = 3000;

interface Listener {
  onUpdate(update: Update): void;
  onPresence(presence: Presence): void;
  onConnection(connected: boolean): void;
  onFailure(error: unknown): void;
}

function isShortOfTime({ seat, clock, players, status }: View): boolean {
  if (seat === undefined || status !== "GAME_STATUS_PLAYING") return false;
  const limits = [clock?.turn, players[seat]?.timeLeft];
  return limits.some((limit) => Number.parseFloat(limit ?? "") <= SHORT_CLOCK_SECONDS);
}

/** A game's updates, each once and in order, from a connection that may die without a sign. */
export class Feed {
  #last: { version: number; etag: string };
  #watching = new AbortController();
  #isShortOfTime = false;
  #quiet?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly game: Game,
    view: View,
    private readonly listener: Listener,
  ) {
    this.#last = view;
    this.#note(view);
    this.#watch();
    this.#checkWhenQuiet();
  }

  /** Says that a call has changed the table, and to which version if its reply is at hand. */
  expect(version = Number.POSITIVE_INFINITY): void {
    setTimeout(() => version > this.#last.version && this.check(), GRACE_MS);
  }

  /**
   * Asks for what the watch should have brought, and replaces the watch if there is any. The call
   * also makes the SDK notice a dead socket.
   */
  async check(): Promise<void> {
    const { signal } = this.#watching;
    let isBehind = true;
    try {
      const { updates } = await this.game.listUpdates({ after: this.#last.etag }, { signal });
      isBehind = updates.some(({ version }) => version > this.#last.version);
      for (const update of updates) this.#take(update);
    } catch {
      // A new watch meets the same refusal, and deals with it.
    }
    if (signal.aborted) return;
    if (isBehind) this.#watch();
    this.#checkWhenQuiet();
  }

  stop(): void {
    clearTimeout(this.#quiet);
    this.#watching.abort();
  }

  async #watch(): Promise<void> {
    this.#watching.abort();
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    const { onConnection, onFailure } = this.listener;
    const options = { signal, onConnection, idleTimeoutMs: IDLE_TIMEOUT_MS };
    try {
      for await (const update of this.game.watch({ after: this.#last.etag }, options)) {
        this.#take(update);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.stop();
      onFailure(error);
    }
  }

  #take(update: Update): void {
    if (update.presence) this.listener.onPresence(update.presence.connected);
    if (update.version <= this.#last.version && !update.restarted) return;
    this.#last = update;
    if (update.view) this.#note(update.view);
    this.#checkWhenQuiet();
    this.listener.onUpdate(update);
  }

  #note(view: View): void {
    this.#isShortOfTime = isShortOfTime(view);
    // Watches end with the game, so after that they say nothing of who is there.
    this.listener.onPresence(view.result ? [] : view.players.map(({ connected }) => connected));
  }

  #checkWhenQuiet(): void {
    clearTimeout(this.#quiet);
    if (this.#isShortOfTime) this.#quiet = setTimeout(() => this.check(), QUIET_ON_THE_CLOCK_MS);
  }
}
