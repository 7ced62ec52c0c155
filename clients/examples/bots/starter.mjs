// A starter bot for both games. Copy it, and make `choose` cleverer.
//
// Check it:  cardtable bot check 'cmd:node starter.mjs'
// Play it:   cardtable tournament --game spades --bot heuristic --bot 'cmd:node starter.mjs'

import { createInterface } from "node:readline";

const rank = (card) => "23456789TJQKA".indexOf(card[0]);

function choose({ legal, hand, seat, spades }) {
  if (legal.blindOffered) return { blind: false };
  if (legal.bids.length > 0) {
    const likelyTricks = hand.filter((card) => /^(K.|A.|JS|QS)$/.test(card)).length;
    return { tricks: Math.min(Math.max(likelyTricks, 1), ...legal.bids.slice(-1)) };
  }
  if (legal.cards.length === 0) return { pickUp: true };
  const wantsTrick = spades && spades.tricksWon[seat] < spades.bids[seat].tricks;
  const bestFirst = (a, b) => (wantsTrick ? rank(b) - rank(a) : rank(a) - rank(b));
  return { card: [...legal.cards].sort(bestFirst)[0] };
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.type === "move") {
    // Stdout is for answers alone. Print anything else with console.error.
    console.log(JSON.stringify({ id: message.id, ...choose(message.view) }));
  }
}
