import assert from "node:assert/strict";
import { test } from "node:test";
import { client, collect, eventStream, firstLegal, oneTo, playOut, seated } from "./support.js";

test("a watch drives a whole game, with the token in a header", async () => {
  const urls: string[] = [];
  const { created, tested } = await seated({
    fetch: (url, init) => {
      urls.push(url.href);
      return fetch(url, init);
    },
  });
  const versions = [];
  for await (const { version, view } of tested.watch()) {
    versions.push(version);
    if (view?.yourTurn) await tested.move({ ...firstLegal(view), etag: view.etag });
  }
  assert.deepEqual(versions, oneTo(1 + 4 + 52));
  assert(urls.every((url) => !url.includes(created.seats[0]?.token ?? "")));
});

test("cut anywhere, even within a character, a watch yields each version once", async () => {
  let random = 7;
  let connections = 0;
  const seats = [{ name: "♠♥♦♣".repeat(16) }, { bot: "random" }, { bot: "random" }];
  const { sound, tested } = await seated(
    {
      async fetch(url, init) {
        connections++;
        const whole = new Uint8Array(await (await fetch(url, init)).arrayBuffer());
        random = (random * 48271) % 2147483647;
        const part = whole.slice(0, 200 + (random % 5000));
        return eventStream(
          new ReadableStream({
            start(controller) {
              for (let at = 0; at < part.length; at += 7)
                controller.enqueue(part.slice(at, at + 7));
              controller.close();
            },
          }),
        );
      },
    },
    { spades: { maxHands: 1 }, seats, seed: "cuts" },
  );
  const last = await playOut(sound);
  const updates = await collect(tested.watch({ fromStart: true }));
  assert.deepEqual(
    updates.map((update) => update.version),
    oneTo(last.version),
  );
  assert.equal(updates.at(-1)?.view?.players[0]?.name, seats[0]?.name);
  assert(connections > 3);
  assert.deepEqual(await collect(sound.watch({ after: last.etag })), []);
});

test("a silent stream is replaced", async () => {
  let calls = 0;
  const { tested } = await seated({
    async fetch(url, init) {
      if (calls++) return fetch(url, init);
      return eventStream(
        new ReadableStream({
          start: (controller) => init.signal?.addEventListener("abort", () => controller.error()),
        }),
      );
    },
  });
  const states: boolean[] = [];
  const updates = tested.watch({}, { idleTimeoutMs: 1000, onConnection: (up) => states.push(up) });
  assert.equal((await updates.next()).value?.version, 1);
  await updates.return();
  assert.deepEqual(states.slice(0, 3), [true, false, true]);
});

test("an etag that the game never had restarts from the current view", async () => {
  const { sound } = await seated();
  const foreign = await (await seated()).sound.view();
  const updates = sound.watch({ after: foreign.etag });
  const first = (await updates.next()).value;
  assert.deepEqual([first?.restarted, first?.view?.gameId], [true, sound.id]);
  await sound.resign();
  assert.deepEqual(
    (await collect(updates)).map((update) => update.restarted),
    [undefined],
  );
});

test("a watch fails when its game is deleted", async () => {
  const { created, sound } = await seated();
  const updates = sound.watch();
  await updates.next();
  await client().game(created.gameId, created.hostToken).delete();
  await assert.rejects(updates.next(), { reason: "GAME_NOT_FOUND" });
});

test("leaving the loop or aborting closes the connection", async () => {
  const signals: RequestInit["signal"][] = [];
  const { tested } = await seated({
    fetch: (url, init) => {
      signals.push(init.signal);
      return fetch(url, init);
    },
  });
  for await (const _ of tested.watch()) break;
  const controller = new AbortController();
  const updates = tested.watch({}, { signal: controller.signal });
  await updates.next();
  const next = updates.next();
  controller.abort();
  await assert.rejects(next, { name: "AbortError" });
  assert.deepEqual(
    signals.map((signal) => signal?.aborted),
    [true, true],
  );
});

test("a watch gives up on a server that it never reached", async () => {
  const down = client({ retryForMs: 200, fetch: () => Promise.reject(new TypeError("failed")) });
  await assert.rejects(collect(down.game("id").watch()), { reason: "UNREACHABLE" });
});

test("calls and watches wait out a replica that is too old for their game", async () => {
  const details = [{ reason: "GAME_TOO_NEW" }, { retryDelay: "0.001s" }];
  const refusal = JSON.stringify({ error: { status: "UNAVAILABLE", message: "", details } });
  const answers = [
    new Response(refusal, { status: 503 }),
    undefined,
    new Response(refusal, { status: 503 }),
    eventStream(`event: error\ndata: ${refusal}\n\n`),
  ];
  const { tested } = await seated({
    fetch: async (url, init) => answers.shift() ?? fetch(url, init),
  });
  const { view } = await tested.resign();
  assert.equal((await collect(tested.watch())).at(-1)?.version, view.version);
  assert.deepEqual(answers, []);
});
