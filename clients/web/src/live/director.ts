import type { Update, View } from "@cardtable/client";
import { roleOf } from "../games";
import { endsRound, type Frame, framesOf, settled, showsScoring } from "./frames";

/** With more frames than this to show, someone who is not playing skips some. */
const MAX_BACKLOG = 60;
const LOG_LINES = 200;
const MIN_SCORING_MS = 4000;
/** The most of a player's own clock that may go on watching what came before their turn. */
const MAX_CATCH_UP_MS = 3000;
/** A round's scoring gives way when this much of the clock is left, or two thirds of a short one. */
const TIME_TO_MOVE_MS = 30_000;
/** It gives way much sooner to a time bank, since what is spent of that stays spent. */
const MAX_SCORING_ON_A_BANK_MS = 8000;

export interface Line {
  id: number;
  text: string;
}

/** What is on screen. */
export interface Scene {
  frame: Frame;
  /** The game as the server has it, which may be well ahead of `frame`. */
  newest: Frame;
  /** Changes with each move that the server reports, and not with a pause or a new seat. */
  position: number;
  log: Line[];
  /** Whether the rest of this round has arrived already. */
  canSkip: boolean;
  /** The viewer's latest move in words, if the clock made it. */
  timeout?: string;
}

/** Not the game's versions, since after a failover the server may count some of those again. */
let positions = 0;

const isOwnMove = ({ view, event }: Frame) =>
  event !== undefined && event.seat === view.seat && roleOf(event) === "move";

const isOwnTimeout = (frame: Frame) => isOwnMove(frame) && frame.event?.cause === "CAUSE_CLOCK";

/** Plays updates at a pace that people can follow, however they arrive. */
export class Director {
  #queue: Frame[] = [];
  #shown: Frame;
  #shownAt = 0;
  #position = ++positions;
  /** When the newest move arrived. The viewer's turn, if it is next, began then. */
  #movedAt = Date.now();
  #log: Line[] = [];
  #lastOwnMove?: Frame;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    view: View,
    private readonly pace: () => number,
    private readonly show: (scene: Scene) => void,
  ) {
    this.#shown = settled(view);
    this.#advance();
  }

  add(update: Update): void {
    if (update.events.some((event) => roleOf(event) === "move")) {
      this.#position = ++positions;
      this.#movedAt = Date.now();
    }
    this.#queue.push(...framesOf(this.#newest.view, update));
    // Not at once, so that updates which arrive together are drawn together.
    this.stop();
    this.#timer = setTimeout(() => this.#advance());
  }

  /** Puts what happened before the page was opened at the start of the log. */
  recall(past: Frame[]): void {
    const said = past.flatMap((frame) => frame.said ?? []).slice(-LOG_LINES);
    const lines = said.map((text, index) => ({ id: index - said.length, text }));
    this.#log = [...lines, ...this.#log].slice(-LOG_LINES);
    this.#lastOwnMove ??= past.findLast(isOwnMove);
    this.#advance();
  }

  /** Moves on from a round's scoring. */
  dismiss(): void {
    if (showsScoring(this.#shown)) this.#step();
    this.#advance();
  }

  /** Jumps to the end of the round. */
  skip(): void {
    while (this.#queue.length && !endsRound(this.#shown.event)) this.#step();
    this.#advance();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  get #newest(): Frame {
    return this.#queue.at(-1) ?? this.#shown;
  }

  get #hasRoundEnd(): boolean {
    return this.#queue.some(({ event }) => endsRound(event));
  }

  #advance(): void {
    this.stop();
    while (this.#queue.length) {
      const wait = this.#holdUntil() - Date.now();
      if (wait > 0) {
        if (Number.isFinite(wait)) this.#timer = setTimeout(() => this.#advance(), wait);
        break;
      }
      this.#step();
    }
    const own = this.#lastOwnMove;
    this.show({
      frame: this.#shown,
      newest: this.#newest,
      position: this.#position,
      log: this.#log,
      canSkip: this.#hasRoundEnd,
      timeout: own && isOwnTimeout(own) ? own.said : undefined,
    });
  }

  #step(): void {
    const next = this.#queue.shift();
    if (!next) return;
    this.#shown = next;
    this.#shownAt = Date.now();
    if (isOwnMove(next)) this.#lastOwnMove = next;
    if (!next.said) return;
    const id = (this.#log.at(-1)?.id ?? 0) + 1;
    this.#log = [...this.#log.slice(1 - LOG_LINES), { id, text: next.said }];
  }

  /** When the frame on screen gives way to the next. */
  #holdUntil(): number {
    const { view, dueAt } = this.#newest;
    const isPlaying = view.seat !== undefined && !view.players[view.seat]?.away;
    const ownDeadline = view.yourTurn ? dueAt : undefined;
    const hold = this.#shown.holdMs * this.pace();
    // Whoever has lost a move to the clock must see the present at once.
    if (isPlaying && this.#queue.some(isOwnTimeout) && showsScoring(this.#shown)) return 0;
    if (showsScoring(this.#shown) && !this.#hasRoundEnd) {
      if (!isPlaying || view.result) return this.#shownAt + Math.max(hold / 2, MIN_SCORING_MS);
      // It waits for a press while it can, or a late tap would land on whatever comes next.
      if (ownDeadline === undefined) return Number.POSITIVE_INFINITY;
      const spare = ownDeadline - this.#movedAt;
      const reading = Math.max(spare - TIME_TO_MOVE_MS, spare / 3);
      return (
        this.#movedAt + Math.min(reading, view.clock?.bank ? MAX_SCORING_ON_A_BANK_MS : reading)
      );
    }
    if (document.hidden || (!isPlaying && this.#queue.length > MAX_BACKLOG)) return 0;
    if (ownDeadline === undefined) return this.#shownAt + hold;
    return Math.min(this.#shownAt + hold / 2, this.#movedAt + MAX_CATCH_UP_MS);
  }
}
