import assert from "node:assert/strict";
import { test } from "node:test";
import { CardtableError, Client, type View } from "@cardtable/client";
import { client, firstLegal, ONE_HAND, playOut, seated, URL_OF_SERVER } from "./support.js";

test("every listed game plays to its end, and is recorded and deleted", async () => {
  const { games } = await client().listRules();
  assert.deepEqual(games.map((game) => game.name).sort(), ["spades", "stortok"]);
  for (const request of [ONE_HAND, { stortok: {}, seats: [{}, { bot: "heuristic" }] }]) {
    const { created, sound } = await seated({}, request);
    const view = await playOut(sound);
    assert.equal(view.status, "GAME_STATUS_OVER");
    const host = client().game(created.gameId, created.hostToken);
    assert.deepEqual((await host.record()).result, view.result);
    await host.delete();
    await assert.rejects(sound.view(), { reason: "GAME_NOT_FOUND", status: "NOT_FOUND" });
  }
});

test("a friend joins, is replaced, and the host resigns", async () => {
  const { created, sound } = await seated({}, { stortok: {}, seats: [{}, { open: true }] });
  const { gameId, inviteCode, hostToken } = created;
  const { seat, token, view } = await client().game(gameId).join({ inviteCode, name: "Åsa ♠" });
  assert.deepEqual([seat, view.hand.length, view.players[1]?.name], [1, 5, "Åsa ♠"]);
  await client().game(gameId, hostToken).replaceSeat({ seat, bot: "random" });
  await assert.rejects(client().game(gameId, token).view(), { reason: "INVALID_TOKEN" });
  assert.equal((await sound.resign()).view.result?.forfeitedSeat, 0);
});

test("a private game is watched with a token that the host renews", async () => {
  const { created } = await seated({}, { ...ONE_HAND, private: true });
  const { gameId, hostToken, watchToken } = created;
  const renewed = await client().game(gameId, hostToken).renewWatchToken();
  await assert.rejects(client().game(gameId, watchToken).view(), { reason: "INVALID_TOKEN" });
  assert.equal((await client().game(gameId, renewed).view()).private, true);
});

test("a refusal is typed, and is not retried", async () => {
  let calls = 0;
  const { tested } = await seated({
    fetch: (url, init) => {
      calls++;
      return fetch(url, init);
    },
  });
  const error = await tested.bid({ tricks: 14 }).catch((thrown) => thrown);
  assert(error instanceof CardtableError);
  assert.deepEqual(
    [error.reason, error.status, error.retryable, calls],
    ["BID_OUT_OF_RANGE", "FAILED_PRECONDITION", false, 1],
  );
});

test("with every first reply lost, each call is applied once", async () => {
  const sent = new Set<unknown>();
  const lossy = client({
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (init.method === "GET" || sent.has(init.body)) return response;
      sent.add(init.body);
      await response.text();
      if (sent.size % 2) throw new TypeError("fetch failed");
      return new Response("<h1>Bad gateway</h1>", { status: 502 });
    },
  });
  const { gameId, seats } = await lossy.newGame(ONE_HAND);
  const view = await playOut(lossy.game(gameId, seats[0]?.token));
  const expected = await playOut((await seated()).sound);
  assert.equal(sent.size, 1 + 1 + 13);
  assert.deepEqual([view.version, view.result], [expected.version, expected.result]);
});

test("an attempt that hangs is timed out and repeated", async () => {
  let calls = 0;
  const { tested } = await seated({
    timeoutMs: 1000,
    fetch: (url, init) =>
      calls++
        ? fetch(url, init)
        : new Promise((_, reject) => init.signal?.addEventListener("abort", reject)),
  });
  assert.equal((await tested.view()).version, 1);
});

test("retries end with the budget or the signal", async () => {
  const down = () => Promise.reject(new TypeError("fetch failed"));
  await assert.rejects(client({ fetch: down, retryForMs: 300 }).listRules(), {
    reason: "UNREACHABLE",
    retryable: true,
  });
  await assert.rejects(client({ fetch: down }).listRules({ signal: AbortSignal.timeout(50) }), {
    name: "TimeoutError",
  });
});

test("a long poll outlasts the timeout and returns the next move", async () => {
  const { sound, tested } = await seated({
    timeoutMs: 1,
    retryForMs: 0,
    fetch: async (url, init) => {
      const pending = fetch(url, init);
      await sound.move(firstLegal(view));
      const response = await pending;
      return new Response(await response.text());
    },
  });
  const view: View = await sound.view();
  const page = await tested.listUpdates({ after: view.etag, wait: "30s" });
  assert.equal(page.updates[0]?.version, view.version + 1);
});

test("a path prefix is kept, and the API key goes with newGame alone", async () => {
  const seen: [string, string | null][] = [];
  const proxied = new Client(`${URL_OF_SERVER}/cards`, {
    apiKey: "key",
    fetch(url, init) {
      seen.push([url.pathname, new Headers(init.headers).get("x-api-key")]);
      return fetch(url.href.replace("/cards", ""), init);
    },
  });
  await proxied.listRules();
  await proxied.newGame(ONE_HAND);
  assert.deepEqual(seen, [
    ["/cards/v1/rules", null],
    ["/cards/v1/games", "key"],
  ]);
});

test("bad settings are named, and secrets are not quoted", async () => {
  assert.throws(() => new Client("localhost:8080"), /must start with http/);
  const page = () => Promise.resolve(new Response("<!doctype html>"));
  await assert.rejects(client({ fetch: page }).listRules(), { reason: "BAD_RESPONSE" });
  const error = await client()
    .game("id", "secret\n♠")
    .view()
    .catch((thrown) => thrown);
  assert.equal(error.reason, "INVALID_TOKEN");
  assert.doesNotMatch(error.stack, /secret/);
});

test("the types tell always-sent fields from optional ones", async () => {
  const view = await (await seated()).sound.view();
  const scores: number[] | undefined = view.spades?.scores;
  const cardCounts: number[] = view.players.map((player) => player.cardCount);
  // @ts-expect-error A bid is absent until it is made.
  const bids: number[] | undefined = view.spades?.bids.map((bid) => bid.tricks);
  assert.deepEqual(
    [scores, cardCounts, bids],
    [Array(4).fill(0), Array(4).fill(13), Array(4).fill(undefined)],
  );
});

test("a proxy's timeout or rate limit is retried, and its other refusals are not", async () => {
  const statuses = [408, 429, 524, 403];
  const proxied = client({ fetch: async () => new Response("No", { status: statuses.shift() }) });
  await assert.rejects(proxied.listRules(), { reason: "BAD_RESPONSE", message: /403/ });
});

test("a proxy's Retry-After is honoured, as seconds or as a date", async () => {
  const date = "Wed, 21 Oct 2015 07:28:00 GMT";
  for (const wait of ["120", "Wed, 21 Oct 2015 07:30:00 GMT"]) {
    let calls = 0;
    const proxied = client({
      async fetch() {
        calls++;
        return new Response("Slow down", { status: 429, headers: { date, "retry-after": wait } });
      },
    });
    await assert.rejects(proxied.listRules(), { reason: "UNREACHABLE", retryAfterMs: 120_000 });
    assert.equal(calls, 1);
  }
});
