import { loadKey, openRoom } from "../static/room.js";
import { Controls } from "./controls.js";
import { Hud, showFailure } from "./hud.js";
import { Pilot } from "./pilot.js";
import { Stage } from "./stage.js";

const query = new URLSearchParams(location.search);
const canvas = document.getElementById("stage");
const panel = document.getElementById("hud");

/** Exported for tests and the console. */
export const game = await openRoom({ code: query.get("code"), private: query.has("private") }).then(
  start,
  (error) => showFailure(panel, error.message),
);

function start(room) {
  const controls = new Controls(canvas);
  const pilot = new Pilot(room, controls);
  const stage = new Stage(canvas, room, pilot);
  const hud = new Hud(panel, room, pilot, controls, play);

  async function play(name, character) {
    pilot.board(await room.signIn(await loadKey("psi2d"), name), character);
    history.replaceState({ name, character }, "", `?code=${room.code}`);
  }

  function frame(now) {
    requestAnimationFrame(frame);
    pilot.advance(now, stage.gunOnScreen);
    stage.draw(now, controls);
    hud.draw(now);
  }

  requestAnimationFrame(frame);
  if (history.state)
    hud.join(history.state.name, history.state.character); // after a reload
  else if (query.has("private")) history.replaceState(null, "", `?code=${room.code}`);
  return { room, pilot, stage };
}
