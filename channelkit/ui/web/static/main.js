// The link to the player's own process, which says what scene to show and keeps it up to date.

const REFUSED = 4403;
const RETRY_MS = 1000;
const TOAST_MS = 4000;

const ticket = location.hash.slice(1);
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

// A button keeps the focus only when reached by keyboard; otherwise Enter is for the board.
addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur(), true);

const waiting = new Map();
let socket;
let orders = 0;
let scene = {};
let inOrder = Promise.resolve();
let toastTimer;

function connect() {
  socket = new WebSocket(`ws://${location.host}/link`);
  socket.onopen = () =>
    socket.send(JSON.stringify({ ticket, key: localStorage.getItem("key") ?? "" }));
  socket.onmessage = ({ data }) => {
    inOrder = inOrder.then(() => receive(JSON.parse(data))).catch(reportError);
  };
  socket.onclose = ({ code }) => {
    settle({ id: orders, refusal: "the page has lost channelkit" });
    if (code === REFUSED) {
      return notify("This link is not valid, or has been used. The terminal shows a fresh one.");
    }
    notify("channelkit has stopped. The terminal has the result, or says how to resume.");
    setTimeout(connect, RETRY_MS);
  };
}

async function receive({ key, script, data, answer }) {
  if (key) {
    localStorage.setItem("key", key);
    return notify("");
  }
  if (script !== scene.script) {
    const { default: mount } = await import(script);
    const root = document.createElement("div");
    document.getElementById("scene").replaceChildren(root);
    scene = { script, update: mount(root, send) };
  }
  if (answer) settle(answer);
  scene.update(data);
}

/** Resolves, once the command's effect is on the page, to whether it was obeyed. */
function send(command) {
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(false);
  socket.send(JSON.stringify({ id: ++orders, command }));
  return new Promise((resolve) => waiting.set(orders, resolve));
}

function settle({ id, refusal }) {
  if (waiting.has(id)) toast(refusal);
  for (const [each, resolve] of waiting) {
    if (each <= id && waiting.delete(each)) resolve(!refusal);
  }
}

function show(id, text) {
  Object.assign(document.getElementById(id), { textContent: text, hidden: !text });
}

function notify(text) {
  show("notice", text);
  document.getElementById("scene").inert = Boolean(text);
}

function toast(text) {
  show("toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show("toast", ""), TOAST_MS);
}

connect();
