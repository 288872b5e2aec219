// A browser's keys. They can sign, but no script can read them.

const ALGORITHM = "Ed25519";
const STORE = "keys";

const hex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** This browser's key with that label, made on first use. */
export async function loadKey(label = "default") {
  if (!crypto.subtle) throw new Error("to sign in, open this hub over HTTPS");
  const fresh = await crypto.subtle.generateKey(ALGORITHM, false, ["sign"]);
  const opening = indexedDB.open("channelkit");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const store = (await finished(opening)).transaction(STORE, "readwrite").objectStore(STORE);
  const pair = (await finished(store.get(label))) ?? fresh;
  if (pair === fresh) await finished(store.put(pair, label));
  const key = hex(await crypto.subtle.exportKey("raw", pair.publicKey));
  return {
    public: key,
    async prove(hub, challenge) {
      const text = new TextEncoder().encode(`channelkit sign-in 1\n${hub}\n${challenge}`);
      return {
        key,
        hub,
        signature: hex(await crypto.subtle.sign(ALGORITHM, pair.privateKey, text)),
      };
    },
  };
}
