import assert from "node:assert/strict";
import { test } from "node:test";
import { client, collect, firstLegal, ONE_HAND, oneTo, playOut, seated } from "./support.js";

const WAYS = { socket: {}, polling: { WebSocket: null } };

for (const [way, options] of Object.entries(WAYS)) {
  test(`${way}: a watch drives a whole game, and nothing follows its end`, async () => {
    const { tested } = await seated(options);
    const versions = [];
    let after = "";
    for await (const { version, etag, view } of tested.watch()) {
      versions.push(version);
      after = etag;
      if (view?.yourTurn) await tested.move({ ...firstLegal(view), etag: view.etag });
    }
    assert.deepEqual(versions, oneTo(1 + 4 + 52));
    assert.deepEqual(await collect(tested.watch({ after })), []);
  });

  test(`${way}: with no views, \`next\` is enough to play`, async () => {
    const { tested } = await seated(options);
    const withViews = [];
    for await (const { version, view, next } of tested.watch({ views: "VIEWS_NONE" })) {
      if (view) withViews.push(version);
      if (next?.legal) await tested.move({ ...firstLegal(next), omitView: true });
    }
    assert.deepEqual(withViews, [1, 57]);
  });

  test(`${way}: a watch says who is connected`, async () => {
    const request = { stortok: {}, seats: [{}, {}], presence: true };
    const { created, tested } = await seated(options, request);
    const friend = client().game(created.gameId, created.seats[1]?.token);
    for await (const { version, presence } of tested.watch()) {
      if (version === 1) collect(friend.watch());
      if (presence?.connected[1]) break;
    }
    await tested.resign();
  });

  test(`${way}: an etag that the game never had restarts from the current view`, async () => {
    const { tested } = await seated(options);
    const foreign = await (await seated()).sound.view();
    const updates = tested.watch({ after: foreign.etag });
    const first = (await updates.next()).value;
    assert.deepEqual([first?.restarted, first?.view?.gameId], [true, tested.id]);
    await tested.resign();
    assert.deepEqual(
      (await collect(updates)).map((update) => update.restarted),
      [undefined],
    );
  });

  test(`${way}: a watch fails when its game is deleted, or its signal aborted`, async () => {
    const { created, tested } = await seated(options);
    const controller = new AbortController();
    const [deleted, aborted] = [tested.watch(), tested.watch({}, { signal: controller.signal })];
    await Promise.all([deleted.next(), aborted.next()]);
    const waiting = aborted.next();
    controller.abort();
    await assert.rejects(waiting, { name: "AbortError" });
    await client().game(created.gameId, created.hostToken).delete();
    await assert.rejects(deleted.next(), { reason: "GAME_NOT_FOUND", status: "NOT_FOUND" });
  });
}

test("a caller's own fetch gets every poll, with the token in a header", async () => {
  const urls: URL[] = [];
  const states: boolean[] = [];
  const { created, sound, tested } = await seated({
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (urls.push(url) % 3 === 0) throw new TypeError("The answer was lost.");
      return response;
    },
  });
  const versions = [];
  for await (const update of tested.watch({}, { onConnection: (up) => states.push(up) })) {
    versions.push(update.version);
    if (update.view?.yourTurn) await sound.move(firstLegal(update.view));
  }
  assert.deepEqual(versions, oneTo(57));
  assert.deepEqual(states.slice(0, 3), [true, false, true]);
  assert(urls.every(({ href }) => !href.includes(created.seats[0]?.token ?? "")));
});

test("a watch gives up on a server that it never reached", async () => {
  const down = client({ retryForMs: 200, fetch: () => Promise.reject(new TypeError("failed")) });
  await assert.rejects(collect(down.game("id").watch()), { reason: "UNREACHABLE" });
});

test("calls and polls wait out a replica that is too old for their game", async () => {
  const details = [{ reason: "GAME_TOO_NEW" }, { retryDelay: "0.001s" }];
  const refusal = JSON.stringify({ error: { status: "UNAVAILABLE", message: "", details } });
  let calls = 0;
  const { tested } = await seated(
    {
      fetch: async (url, init) =>
        calls++ % 2 ? fetch(url, init) : new Response(refusal, { status: 503 }),
    },
    ONE_HAND,
  );
  const last = await playOut(tested);
  assert.equal((await collect(tested.watch())).at(-1)?.version, last.version);
});
