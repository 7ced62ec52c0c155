// Classic four-seat Spades for boardgame.io. Decks come with the match, so recorded games replay.
const { INVALID_MOVE } = require("boardgame.io/core");

const SEATS = [0, 1, 2, 3];
const RANKS = "23456789TJQKA";
const BLIND_BID = 6;

const fromLeftOf = (dealer) => SEATS.map((step) => (dealer + 1 + step) % 4);
const strength = (card, led) =>
  RANKS.indexOf(card[0]) + (card[1] === "S" ? 200 : card[1] === led ? 100 : 0);

function startHand(G) {
  const best = Math.max(...G.scores);
  G.dealer = (G.dealer + 1) % 4;
  G.hands = SEATS.map(() => []);
  G.bids = SEATS.map(() => null);
  G.blind = SEATS.map(() => false);
  G.won = SEATS.map(() => 0);
  G.tricks = [];
  G.broken = false;
  G.offered = fromLeftOf(G.dealer).filter((seat) => best - G.scores[seat] > 100);
  afterBlindAnswer(G);
}

function afterBlindAnswer(G) {
  if (G.offered.length) {
    G.toMove = G.offered[0];
    return;
  }
  const order = fromLeftOf(G.dealer);
  G.decks.shift().forEach((card, index) => {
    G.hands[order[index % 4]].push(card);
  });
  afterBid(G);
}

function afterBid(G) {
  const bidder = fromLeftOf(G.dealer).find((seat) => G.bids[seat] === null);
  G.toMove = bidder ?? G.hands.findIndex((hand) => hand.includes("2C"));
}

function playable(G, hand) {
  if (hand.includes("2C")) return ["2C"];
  const wanted = G.trick.length
    ? hand.filter((card) => card[1] === G.trick[0][1])
    : hand.filter((card) => G.broken || card[1] !== "S");
  return wanted.length ? wanted : hand;
}

function scoreHand(G) {
  for (const seat of SEATS) {
    const over = G.won[seat] - G.bids[seat];
    const stake = G.blind[seat] ? 100 : 10 * G.bids[seat];
    G.scores[seat] += over < 0 ? -stake : stake + over;
    G.bags[seat] += Math.max(over, 0);
    while (G.bags[seat] > 10) {
      G.bags[seat] -= 10;
      G.scores[seat] -= 100;
    }
  }
  const best = Math.max(...G.scores);
  G.over = !G.decks.length || (best >= G.target && G.scores.filter((s) => s === best).length === 1);
  if (!G.over) startHand(G);
}

function blind({ G }, takes) {
  if (!G.offered.length) return INVALID_MOVE;
  G.offered.shift();
  if (takes) {
    G.bids[G.toMove] = BLIND_BID;
    G.blind[G.toMove] = true;
  }
  afterBlindAnswer(G);
}

function tricks({ G }, count) {
  const isBidding = !G.offered.length && G.bids.includes(null);
  if (!isBidding || !Number.isInteger(count) || count < 0 || count > 13) return INVALID_MOVE;
  G.bids[G.toMove] = count;
  afterBid(G);
}

function card({ G }, played) {
  const hand = G.hands[G.toMove];
  if (G.bids.includes(null) || !playable(G, hand).includes(played)) return INVALID_MOVE;
  hand.splice(hand.indexOf(played), 1);
  G.trick.push(played);
  G.broken ||= played[1] === "S";
  G.toMove = (G.toMove + 1) % 4;
  if (G.trick.length < 4) return;
  const strengths = G.trick.map((each) => strength(each, G.trick[0][1]));
  G.toMove = (G.toMove + strengths.indexOf(Math.max(...strengths))) % 4;
  G.won[G.toMove] += 1;
  G.tricks.push(G.trick);
  G.trick = [];
  if (!hand.length) scoreHand(G);
}

const serverOnly = (move) => ({ move, client: false });

exports.spades = {
  name: "spades",
  // Its undo history would double the work of a move.
  disableUndo: true,
  setup: (_, { decks, target }) => {
    const G = { decks, target, dealer: 2, scores: [0, 0, 0, 0], bags: [0, 0, 0, 0], trick: [] };
    startHand(G);
    return G;
  },
  moves: { blind: serverOnly(blind), tricks: serverOnly(tricks), card: serverOnly(card) },
  turn: { maxMoves: 1, order: { first: ({ G }) => G.toMove, next: ({ G }) => G.toMove } },
  endIf: ({ G }) => (G.over ? { scores: [...G.scores] } : undefined),
  playerView: ({ G: { decks, hands, ...open }, playerID }) => ({
    ...open,
    hand: hands[playerID] ?? [],
    cardCounts: hands.map((hand) => hand.length),
  }),
};
