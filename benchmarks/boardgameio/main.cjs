// Prints boardgame.io's unsigned moves per second: a server process, and two players on loopback.
const { fork } = require("node:child_process");

const WARM_UP = 1000;
const MOVES = 4000;

const game = {
  name: "count",
  disableUndo: true,
  setup: () => ({ count: 0 }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: { add: ({ G }) => void G.count++ },
};

async function serve() {
  const { Server } = require("boardgame.io/server");
  const server = Server({ games: [game], origins: false });
  // run(port) alone would listen on every interface.
  const listen = server.app.listen.bind(server.app);
  server.app.listen = (port, ready) => listen(port, "127.0.0.1", ready);
  const { appServer } = await server.run(0);
  process.on("disconnect", () => process.exit());
  process.send(appServer.address().port);
}

function play(port) {
  const { Client } = require("boardgame.io/client");
  const { SocketIO } = require("boardgame.io/multiplayer");
  let start;
  for (const playerID of ["0", "1"]) {
    const socketOpts = { transports: ["websocket"], forceNew: true };
    const multiplayer = SocketIO({ server: `127.0.0.1:${port}`, socketOpts });
    const client = Client({ game, multiplayer, playerID, matchID: "match", debug: false });
    let played = -1;
    client.subscribe((state) => {
      if (!state?.isActive || state.G.count % 2 !== Number(playerID)) return;
      if (state.G.count <= played) return;
      played = state.G.count;
      if (played === WARM_UP) start = performance.now();
      if (played === WARM_UP + MOVES) {
        console.log(Math.round((MOVES * 1000) / (performance.now() - start)));
        process.exit();
      }
      queueMicrotask(() => client.moves.add());
    });
    client.start();
  }
}

if (process.send) serve();
else fork(__filename, { silent: true }).on("message", play);
