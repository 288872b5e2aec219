// A page's connection to its room: signing in, sending inputs, and coming back after a drop.

import { JSON_START, SEQUENCES, inputFrame } from "./frames.js";
import { Replica } from "./replica.js";

export { loadKey } from "./keys.js";

const PING_MS = 2000;
const SILENCE_MS = 8000;
const LONGEST_PAUSE_MS = 3000;
const KEPT_CHAT = 100;

/** Enters the room with this `code`, a new `private` one, or else any with a place. */
export async function openRoom(choice = {}) {
  const room = new Room(await import(new URL("rules.js", location.href)), choice);
  await new Promise((resolve, reject) => {
    room.on("status", () => {
      if (room.status === "connected") resolve();
      if (room.status === "closed") reject(new Error(room.reason));
    });
  });
  return room;
}

class Room extends Replica {
  /** "connecting", "connected" or, for good and for `reason`, "closed". */
  status = "connecting";
  reason = "";
  code = null;
  rate = 1;
  ping = null;
  members = new Map();
  chat = [];
  #rules;
  #choice;
  #socket;
  #challenge;
  #listeners = [];
  #signIns = new Map(); // by public key
  #pause = 0;
  #pinged = -Infinity;
  #silence;

  constructor(rules, choice) {
    super(rules);
    this.#rules = rules;
    this.#choice = choice;
    this.#connect();
  }

  /** The events are tick, notice, refused, chat, members, unseated and status. */
  on(event, listener) {
    this.#listeners.push([event, listener]);
  }

  /** The member, `{ id, key, name }`. It stays the same object through reconnections. */
  signIn(key, name = "") {
    if (!this.#signIns.has(key.public)) {
      const signIn = { key, name, member: {}, seated: false, sequence: 0 };
      signIn.answer = new Promise((resolve, reject) => Object.assign(signIn, { resolve, reject }));
      this.#signIns.set(key.public, signIn);
      if (this.status === "connected") this.#prove(signIn);
      if (this.status === "closed") this.#unseat(signIn, this.reason);
      return signIn.answer;
    }
    return this.#signIns.get(key.public).answer;
  }

  /** False if the member is away. `guess` is `{ table, key, move }`: what the input should do. */
  send(member, input, guess) {
    const signIn = this.#signIns.get(member.key);
    if (!signIn?.seated) return false;
    signIn.sequence = (signIn.sequence % (SEQUENCES - 1)) + 1;
    this.#write(inputFrame(member.id, signIn.sequence, this.#rules.encodeInput(input)));
    if (guess) this.guess(member.id, signIn.sequence, guess);
    return true;
  }

  say(member, text) {
    this.#request({ type: "say", member: member.id, text: text.toWellFormed() });
  }

  leave(member) {
    this.#request({ type: "leave", member: member.id });
    this.#signIns.delete(member.key);
    this.forget(member.id);
  }

  #connect() {
    const url = new URL("link", location.href.replace(/^http/, "ws"));
    const query = { ...this.#choice, code: this.code ?? this.#choice.code };
    for (const name in query) if (query[name]) url.searchParams.set(name, query[name]);
    this.#socket = Object.assign(new WebSocket(url), {
      binaryType: "arraybuffer",
      onmessage: ({ data }) => this.#receive(new Uint8Array(data)),
      onclose: ({ code, reason }) => this.#drop(reason, code !== 1008),
    });
    this.#expectNews();
  }

  #expectNews() {
    clearTimeout(this.#silence);
    const patience = SILENCE_MS + PING_MS + 2000 / this.rate;
    this.#silence = setTimeout(() => this.#drop("the room has fallen silent", true), patience);
  }

  #drop(reason, retry) {
    clearTimeout(this.#silence);
    Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#signIns.forEach((signIn) => (signIn.seated = false));
    this.#setStatus(retry ? "connecting" : "closed", reason);
    if (!retry) return this.#signIns.forEach((signIn) => this.#unseat(signIn, reason));
    setTimeout(() => this.#connect(), this.#pause);
    this.#pause = Math.min(2 * this.#pause + 100, LONGEST_PAUSE_MS);
  }

  /** A player who asked for any room may as well have another. */
  #tryElsewhere() {
    const { code, private: own } = this.#choice;
    if (code || own || !this.code) return false;
    this.code = null;
    this.#drop("looking for another room", true);
    return true;
  }

  #receive(data) {
    if (data[0] === JSON_START) return this.#hear(JSON.parse(new TextDecoder().decode(data)));
    if (!this.absorb(data)) return this.#drop("a tick was lost", true);
    if (this.status !== "connected") {
      this.#signIns.forEach((signIn) => this.#prove(signIn));
      this.#setStatus("connected", "");
    }
    if (performance.now() - this.#pinged >= PING_MS) {
      this.#request({ type: "ping", time: (this.#pinged = performance.now()) });
      this.#expectNews();
    }
    this.#emit("tick");
  }

  #hear(message) {
    const { member, reason } = message;
    switch (message.type) {
      case "challenge":
        return (this.#challenge = message.challenge);
      case "welcome":
        return this.#welcome(message);
      case "admitted":
        return this.#seat(this.#signIns.get(member.key), member);
      case "denied": {
        const alone = this.#signIns.size === 1 && !this.#rules.standing;
        if (message.full && alone && this.#tryElsewhere()) return;
        return this.#unseat(this.#signIns.get(message.key), reason);
      }
      case "unseated":
        return this.#unseat(
          this.#signIns.get(this.members.get(member).key),
          "you have signed in somewhere else",
        );
      case "presence":
        this.members.set(member.id, { ...member, away: message.away });
        return this.#emit("members");
      case "gone":
        this.members.delete(member);
        return this.#emit("members");
      case "chat":
        this.chat = [...this.chat.slice(1 - KEPT_CHAT), message];
        return this.#emit("chat", message);
      case "news":
        return this.#emit("notice", message.data, message.to);
      case "refusal":
        return this.#emit("refused", reason, message.to);
      case "ping":
        this.#pause = 0;
        return (this.ping = Math.round(performance.now() - message.time));
      case "closed":
        if (!message.retry && this.status === "connecting" && this.#tryElsewhere()) return;
        return this.#drop(reason, message.retry);
    }
  }

  #welcome(welcome) {
    if (welcome.edition !== this.#rules.edition) {
      return this.#drop("this game has been updated; reload the page", false);
    }
    this.restart(welcome);
    ({ code: this.code, rate: this.rate, chat: this.chat } = welcome);
    this.members.clear();
    for (const { member, away } of welcome.members)
      this.members.set(member.id, { ...member, away });
    this.#emit("members");
  }

  #seat(signIn, member) {
    if (!signIn) return;
    signIn.seated = true;
    signIn.resolve(Object.assign(signIn.member, member));
  }

  #unseat(signIn, reason) {
    if (!signIn) return;
    this.#signIns.delete(signIn.key.public);
    this.forget(signIn.member.id);
    signIn.reject(new Error(reason));
    if (signIn.member.id) this.#emit("unseated", signIn.member, reason);
  }

  async #prove({ key, name }) {
    const socket = this.#socket;
    const proof = await key.prove(location.host, this.#challenge);
    if (socket === this.#socket)
      this.#request({ type: "signin", proof, name: name.toWellFormed() });
  }

  #request(message) {
    this.#write(new TextEncoder().encode(JSON.stringify(message)));
  }

  #write(data) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  #setStatus(status, reason) {
    Object.assign(this, { status, reason });
    this.#emit("status", status);
  }

  #emit(event, ...details) {
    for (const [name, listener] of this.#listeners) if (name === event) listener(...details);
  }
}
