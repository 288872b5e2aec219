// A Colyseus room that only passes each player's bytes to the other. Prints its URL.
const { Room, Server } = require("@colyseus/core");
const { WebSocketTransport } = require("@colyseus/ws-transport");

class Relay extends Room {
  maxClients = 2;

  onCreate() {
    this.onMessage(1, (sender, bytes) => {
      const [first, second] = this.clients;
      (sender === first ? second : first).sendBytes(1, bytes);
    });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("relay", Relay);
server.listen(0, "127.0.0.1").then(() => {
  console.log(`http://127.0.0.1:${transport.server.address().port}`);
});
