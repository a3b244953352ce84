// The photos of a batch that could not be read. They stay listed on every page, until the player has noted them.
const STORED = `village unread ${new URL("..", import.meta.url).pathname}`;
const notice = document.getElementById("unread");

function show(lines) {
  const items = lines.map((line) => Object.assign(document.createElement("li"), { textContent: line }));
  notice.querySelector("ul").replaceChildren(...items);
  notice.hidden = !lines.length;
}

function keep(lines) {
  show(lines);
  localStorage.setItem(STORED, JSON.stringify(lines));
}

const stored = () => JSON.parse(localStorage.getItem(STORED) ?? "[]");

export const noteUnread = (line) => keep([...new Set([...stored(), line])]);

document.getElementById("noted").addEventListener("click", () => keep([]));
show(stored());
