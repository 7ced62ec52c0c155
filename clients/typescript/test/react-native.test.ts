/** Node, with the things taken away that React Native lacks. Each test file has its own process. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@cardtable/client";
import { firstLegal, ONE_HAND, oneTo, URL_OF_SERVER } from "./support.js";

const realFetch = fetch;
const sent = new Set<unknown>();

/** React Native's `fetch`: no stream, and a cache-buster. This one also loses first answers. */
async function polyfilledFetch(url: string, { signal: _, ...init }: RequestInit) {
  const isBusted = init.method === "GET" && init.cache === "no-store";
  const busted = `${url}${url.includes("?") ? "&" : "?"}_=${Date.now()}`;
  const response = await realFetch(isBusted ? busted : url, init);
  const { ok, status, headers } = response;
  const text = await response.text();
  if (init.body && sent.size < sent.add(init.body).size) throw new TypeError("Network failed");
  return { ok, status, headers, text: async () => text };
}

Object.assign(globalThis, { fetch: polyfilledFetch });
Reflect.deleteProperty(globalThis, "crypto");
Reflect.deleteProperty(AbortSignal.prototype, "throwIfAborted");
Reflect.deleteProperty(AbortSignal.prototype, "reason");

for (const [way, options] of Object.entries({ socket: {}, polling: { WebSocket: null } })) {
  test(`${way}: a game is played, and a watch is aborted`, async () => {
    const client = new Client(URL_OF_SERVER, options);
    const { gameId, seats } = await client.newGame(ONE_HAND);
    const game = client.game(gameId, seats[0]?.token);

    const controller = new AbortController();
    const aborted = game.watch({}, { signal: controller.signal });
    await aborted.next();
    controller.abort();
    await assert.rejects(aborted.next(), { name: "AbortError" });

    const versions = [];
    for await (const { version, view } of game.watch()) {
      versions.push(version);
      if (view?.yourTurn) await game.move(firstLegal(view));
    }
    assert.deepEqual(versions, oneTo(57));
  });
}
