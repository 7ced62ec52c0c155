// Serves Spades with boardgame.io's default in-memory store. Usage: node server.cjs PORT
const { Server, SocketIO } = require("boardgame.io/server");
const { spades } = require("./spades.cjs");

// `port` goes to Node's listen(), which also takes a host.
const port = { host: "127.0.0.1", port: Number(process.argv[2]) };
// The load generator answers no ping while it measures another server.
const transport = new SocketIO({ socketOpts: { pingTimeout: 600_000 } });
const game = { ...spades, deltaState: Boolean(process.env.DELTA_STATE) };
Server({ games: [game], origins: [], transport })
  .run({ port })
  .then(({ appServer }) => {
    // The lobby's connections are kept from game to game, as cardtable's are.
    appServer.keepAliveTimeout = 600_000;
  });
