// The hub's page: anybody may watch, without signing in.

import * as dom from "../static/dom.js";
import { openRoom } from "../static/room.js";
import { mountLayout } from "./layout.js";
import { readMap } from "./terrain.js";

const { h, ARROWS } = dom;
const PAN_TILES = 3;

const root = document.getElementById("scene");
const room = await openRoom({ watch: true });
const { stage, panel, show } = mountLayout(root, dom, readMap(room.terms.monsters));

dom.onKeys(root, (key) => {
  if (!ARROWS[key]) return false;
  stage.look(stage.wanted.map((at, axis) => at + PAN_TILES * ARROWS[key][axis]));
  return true;
});
stage.onTile = (tile) => stage.look(tile);

function draw() {
  const { monsters, loot, fights, charter } = room.tables;
  const about = charter.get(0);
  const view = {
    monsters,
    loot,
    fight: fights.get(0),
    charter: about && { ...about, backend: String.fromCharCode(...about.backend) },
    connected: room.status === "connected",
    chat: room.chat.map(({ member, text }) => ({ name: member.name, text })),
    name: (row) => room.members.get(row.member)?.name ?? "Away",
  };
  const command = h("code", {}, `channelkit pixelland --hub ${location.origin}`);
  const invitation = h("p", {}, "This gets you a monster, and keeps your keys on your machine:");
  show(view, { panels: panel("You are watching", invitation, command) });
}

for (const event of ["tick", "chat", "status"]) room.on(event, draw);
draw();
