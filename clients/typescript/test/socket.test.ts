import assert from "node:assert/strict";
import { test } from "node:test";
import type { Game } from "@cardtable/client";
import {
  client,
  collect,
  firstLegal,
  ONE_HAND,
  oneTo,
  seated,
  spiedSockets,
  until,
} from "./support.js";

async function playByWatch(game: Game): Promise<number[]> {
  const versions = [];
  for await (const { version, view } of game.watch()) {
    versions.push(version);
    if (view?.yourTurn) await game.move({ ...firstLegal(view), etag: view.etag });
  }
  return versions;
}

test("twelve games share one socket, which closes after the last", async () => {
  const { Spied, sockets } = spiedSockets();
  const paths: string[] = [];
  const shared = client({
    WebSocket: Spied,
    fetch(url, init) {
      paths.push(url.pathname);
      return fetch(url, init);
    },
  });
  const games = await Promise.all(oneTo(12).map(() => shared.newGame(ONE_HAND)));
  const seats = games.map(({ gameId, seats }) => shared.game(gameId, seats[0]?.token));
  assert.deepEqual(await Promise.all(seats.map(playByWatch)), Array(12).fill(oneTo(57)));
  assert.deepEqual([sockets.length, paths], [1, Array(12).fill("/v1/games")]);
  await until(() => sockets[0]?.readyState === WebSocket.CLOSED);
});

test("a call gives the same answer or refusal on the socket as over HTTP", async () => {
  const { Spied, sockets } = spiedSockets();
  const { sound, tested } = await seated({ WebSocket: Spied });
  const updates = tested.watch();
  await updates.next();
  const facts = (game: Game) =>
    Promise.all([
      game.view({ rulesText: true }).then((view) => ({ ...view, serverTime: "" })),
      game.bid({ tricks: 14 }).catch((error) => ({ ...error, message: error.message })),
      game.bid({ trucks: 1 } as object).catch(({ reason, status }) => [reason, status]),
    ]);
  assert.deepEqual(await facts(tested), await facts(sound));
  await updates.return();
  const kinds = sockets[0]?.sent.map((item) => Object.keys(item).at(-1));
  assert.deepEqual(kinds?.slice(1), ["watch", "getView", "bid", "bid", "unwatch"]);
});

test("cut again and again, a socket loses no version and repeats no move", async () => {
  const { Spied, sockets } = spiedSockets();
  let random = 7;
  Spied.passes = (socket) => {
    random = (random * 48271) % 2147483647;
    if (random % 12 === 0 && socket.sent.length > 1) socket.close();
    return socket.readyState === WebSocket.OPEN;
  };
  const { tested } = await seated({ WebSocket: Spied });
  assert.deepEqual(await playByWatch(tested), oneTo(57));
  assert(sockets.length > 2);
});

test("a socket that goes silent is replaced, and the move made on it lands once", async () => {
  const { Spied, sockets } = spiedSockets();
  Spied.passes = (socket) => socket !== sockets[0] || socket.sent.length < 4;
  const { tested } = await seated({ WebSocket: Spied, timeoutMs: 600_000 });
  assert.deepEqual(await playByWatch(tested), oneTo(57));
  assert(sockets.length > 1);
});

test("where a proxy refuses the upgrade or passes nothing, a watch polls", async () => {
  class Refused extends WebSocket {
    constructor(url: string) {
      super(url.replace("/v1/socket", "/no-socket-here"));
    }
  }
  const { Spied: HeldBack } = spiedSockets();
  HeldBack.passes = () => false;
  for (const WebSocket of [Refused, HeldBack]) {
    assert.deepEqual(await playByWatch((await seated({ WebSocket })).tested), oneTo(57));
  }
});

test("a replica that is too old for the game is left for another", async () => {
  const { Spied, sockets } = spiedSockets();
  class Old extends Spied {
    override send(text: string): void {
      const { id, unwatch } = JSON.parse(text);
      const status = { code: 14, message: "", details: [{ reason: "GAME_TOO_NEW" }] };
      const data = JSON.stringify({ id, status });
      if (unwatch || this !== sockets[0]) super.send(text);
      else setTimeout(() => this.dispatchEvent(new MessageEvent("message", { data })));
    }
  }
  assert.deepEqual(await playByWatch((await seated({ WebSocket: Old })).tested), oneTo(57));
  assert.equal(sockets.length, 2);
});

test("a slow reader is not queued for without limit, and misses nothing", async () => {
  const { Spied, sockets } = spiedSockets();
  const spades = { maxHands: 25, targetScore: 100_000 };
  const bots = Array(4).fill({ bot: "random" });
  const { sound, tested } = await seated({ WebSocket: Spied }, { spades, seats: bots });
  const last = (await collect(sound.watch())).at(-1);
  const updates = tested.watch({ fromStart: true });
  await updates.next();
  await until(() => sockets[0]?.sent.slice(1).some((item) => item.unwatch));
  const versions = (await collect(updates)).map(({ version }) => version);
  assert.deepEqual([1, ...versions], oneTo(last?.version ?? 0));
});
