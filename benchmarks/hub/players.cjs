// Pairs of players who bounce one message through a server. The same code drives both servers.
// usage: players.cjs hub|colyseus URL ROOMS BYTES SECONDS
// Prints "start" after a second of warming up, and then the messages delivered.
const { createHash, randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { setTimeout: sleep } = require("node:timers/promises");
const WebSocket = require("ws");

const [kind, url, rooms, size, seconds] = process.argv.slice(2);
const dial = (path) => new WebSocket(url.replace("http", "ws") + path, { perMessageDeflate: false });

async function greet(role, token) {
  const socket = dial("/relay");
  await once(socket, "open");
  socket.send(Buffer.concat([Buffer.from(role), token]));
  await once(socket, "message");
  return socket;
}

async function hubPair() {
  const secret = randomBytes(16);
  const line = createHash("sha256").update("channelkit line").update(secret).digest();
  const calls = await greet("L", secret);
  const host = once(calls, "message").then(([call]) => greet("A", call));
  return Promise.all([host, greet("D", line.subarray(0, 16))]);
}

const JOIN_ROOM = 10;
const ROOM_DATA_BYTES = 17;

async function colyseusSeat() {
  const reply = await fetch(`${url}/matchmake/joinOrCreate/relay`, { method: "POST", body: "{}" });
  const { room, sessionId } = await reply.json();
  const socket = dial(`/${room.processId}/${room.roomId}?sessionId=${sessionId}`);
  await once(socket, "message");
  socket.send(Buffer.from([JOIN_ROOM]));
  return socket;
}

const colyseusPair = async () => [await colyseusSeat(), await colyseusSeat()];

async function main() {
  const message = Buffer.concat([Buffer.from([ROOM_DATA_BYTES, 1]), randomBytes(size - 2)]);
  const pairs = [];
  while (pairs.length < rooms) pairs.push(await (kind === "hub" ? hubPair() : colyseusPair()));
  await sleep(200);
  let delivered = 0;
  for (const socket of pairs.flat()) {
    socket.on("close", () => process.exit(1));
    socket.on("message", (data) => {
      if (!data.equals(message)) throw new Error("a message was changed on the way");
      delivered += 1;
      socket.send(message);
    });
  }
  for (const [first] of pairs) first.send(message);
  await sleep(1000);
  delivered = 0;
  console.log("start");
  await sleep(1000 * seconds);
  console.log(delivered);
  process.exit(0);
}

main();
