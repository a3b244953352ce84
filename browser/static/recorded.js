// The program's answers to a newcomer's first requests, which were recorded when the site was built. With them a first
// visit shows the home page and the rules, and prints sheets, while the program itself is still being downloaded.

// We answer with this status, "Bad Gateway", if a recorded PDF cannot be downloaded.
const UNREACHABLE = 502;

// Each key is a request's method, its address and its form. under_node/rehearsal.py writes them.
let answers = {};

async function fetched(name) {
  const response = await fetch(new URL(`recorded/${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response;
}

export async function loadRecorded() {
  answers = await (await fetched(`${document.documentElement.lang}.json`)).json();
}

// Once the program runs, it gives the answers itself, and they take account of the player's games.
export function forgetRecorded() {
  answers = {};
}

export const isPlayingBack = () => Object.keys(answers).length > 0;

export const isRecorded = (method, address, form = "") => `${method} ${address} ${form}` in answers;

// Resolves to a reply like the program's own.
export async function recordedReply(method, address, form = "") {
  const { status, headers, text, file } = answers[`${method} ${address} ${form}`];
  if (!file) return { status, headers, body: new TextEncoder().encode(text) };
  try {
    return { status, headers, body: await (await fetched(file)).arrayBuffer() };
  } catch {
    return { status: UNREACHABLE, headers: {}, body: new TextEncoder().encode(document.body.dataset.notFetched) };
  }
}
