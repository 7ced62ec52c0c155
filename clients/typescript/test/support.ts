import assert from "node:assert/strict";
import {
  Client,
  type ClientOptions,
  type Game,
  type Move,
  type NewGameRequest,
  type View,
} from "@cardtable/client";

const url = process.env.CARDTABLE_URL;
assert(url, "Set CARDTABLE_URL to a running server's HTTP address.");
export const URL_OF_SERVER = url;

export const client = (options?: ClientOptions) => new Client(URL_OF_SERVER, options);

const BOT = { bot: "heuristic" };
export const ONE_HAND: NewGameRequest = {
  spades: { maxHands: 1 },
  seats: [{}, BOT, BOT, BOT],
  seed: "sdk",
};

/** A new game's first seat, once over a sound connection and once through `options`. */
export async function seated(options?: ClientOptions, request = ONE_HAND) {
  const created = await client().newGame(request);
  const token = created.seats[0]?.token;
  return {
    created,
    sound: client().game(created.gameId, token),
    tested: client(options).game(created.gameId, token),
  };
}

export function firstLegal({ legal }: Pick<View, "legal">): Move {
  if (legal?.blindOffered) return { blind: false };
  if (legal?.bids.length) return { tricks: legal.bids[0] };
  return legal?.cards.length ? { card: legal.cards[0] } : { pickUp: true };
}

export async function playOut(game: Game): Promise<View> {
  let view = await game.view();
  while (view.yourTurn) ({ view } = await game.move(firstLegal(view)));
  return view;
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export const oneTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

/** A WebSocket class that keeps its instances and what was sent on them, and can lose messages. */
export function spiedSockets() {
  const sockets: Spied[] = [];
  class Spied extends WebSocket {
    readonly sent: Record<string, unknown>[] = [];
    /** Sees each message first, and says whether the SDK gets it. */
    static passes = (_socket: Spied, _text: string) => true;

    constructor(url: string) {
      super(url);
      sockets.push(this);
      this.addEventListener("message", (event) => {
        if (!Spied.passes(this, event.data)) event.stopImmediatePropagation();
      });
    }

    override send(text: string): void {
      this.sent.push(JSON.parse(text));
      super.send(text);
    }
  }
  return { Spied, sockets };
}

export async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}
