import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type Move, type NewGameRequest, type View } from "@cardtable/client";
import { GAMES as DRAWN } from "../src/games";
import { apply } from "../src/live/apply";
import { stepsWithAllHands } from "../src/replay/steps";

const url = process.env.CARDTABLE_URL;
assert(url, "Set CARDTABLE_URL to a running server's HTTP address.");
const client = new Client(url);

/** All that the table draws from a frame between two views. */
function drawn({ status, hand, players, result, spades, stortok }: View) {
  return {
    status,
    players,
    result,
    hand: hand.toSorted(),
    spades: spades && {
      ...spades,
      phase: undefined,
      tricks: undefined,
      trick: spades.trick?.cards.length ? spades.trick : undefined,
    },
    stortok: stortok && {
      ...stortok,
      leading: undefined,
      playedToTrick: undefined,
      stallCount: undefined,
      setAside: stortok.setAside.toSorted(),
      knownCards: stortok.knownCards.map(({ cards }) => cards.toSorted()),
    },
  };
}

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

function movesOf({ legal }: View): Move[] {
  return [
    ...(legal?.blindOffered ? [{ blind: true }, { blind: false }] : []),
    ...(legal?.bids ?? []).map((tricks) => ({ tricks })),
    ...(legal?.cards ?? []).map((card) => ({ card })),
    ...(legal?.pickUp ? [{ pickUp: true }] : []),
  ];
}

const start = { scores: [50, -20, 50, -20] };
const GAMES: [NewGameRequest, number][] = [
  [{ spades: { maxHands: 3 } }, 3],
  [{ spades: { preset: "partnership", maxHands: 3 } }, 4],
  [{ spades: { preset: "jokers", maxHands: 3, nilPass: 1, blindDeficit: 0, start } }, 4],
  [{ spades: { preset: "suicide", maxHands: 2, nilPass: 3 } }, 4],
  [{ stortok: { deals: 2 } }, 5],
  [{ stortok: { preset: "traditional" } }, 3],
  [{ stortok: { openPile: true } }, 2],
];

for (const [request, size] of GAMES) {
  test(`events lead from each view to the next in ${JSON.stringify(request)}`, async () => {
    const seats = [{}, ...Array(size - 1).fill({ bot: "random" })];
    const created = await client.newGame({ ...request, seats, seed: "frames" });
    const game = client.game(created.gameId, created.seats[0]?.token);
    let view = await game.view();
    let random = size;
    while (view.yourTurn) {
      random = (random * 48271) % 2147483647;
      const moves = movesOf(view);
      const { events } = await game.move(moves[random % moves.length] ?? {});
      const expected = await game.view({ scoreSheet: true });
      assert.deepEqual(asJson(drawn(events.reduce(apply, view))), asJson(drawn(expected)));
      view = expected;
    }

    // A replay starts from the final view, which the first event must wipe clean.
    let replayed = view;
    for await (const { events } of game.watch({ fromStart: true })) {
      replayed = events.reduce(apply, replayed);
    }
    assert.equal(view.status, "GAME_STATUS_OVER");
    assert.deepEqual(asJson(drawn(replayed)), asJson(drawn(view)));
  });
}

test("a record of every preset replays with the cards that are then played", async () => {
  const oneRound: Record<string, object> = { spades: { maxHands: 1 } };
  const { games } = await client.listRules();
  for (const { name, presets } of games.filter(({ name }) => name in DRAWN)) {
    for (const { name: preset, seatCounts } of presets) {
      const { gameId, hostToken, view } = await client.newGame({
        [name]: { preset, ...oneRound[name] },
        seats: Array(seatCounts[0]).fill({ bot: "heuristic" }),
        seed: preset,
        firstDealer: 0,
      });
      const record = await client.game(gameId, hostToken).record();
      const steps = stepsWithAllHands(await client.expandRecord(record));

      assert.deepEqual(steps.at(-1)?.view.result, view.result ?? "unfinished");
      for (const [at, { view, event, hands }] of steps.entries()) {
        const counts = view.players.map(({ cardCount }) => cardCount);
        assert.deepEqual(
          hands?.map((hand) => hand.length),
          counts,
        );
        const { seat = 0, cardPlayed } = event ?? {};
        assert(!cardPlayed || steps[at - 1]?.hands?.[seat]?.includes(cardPlayed.card));
      }
    }
  }
});
