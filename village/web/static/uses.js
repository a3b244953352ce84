// The three uses of the viewfinder. Each has the address for its next picture, and `taken` says whether that ends it.
import { here } from "./host.js";
import { get } from "./requests.js";
import { go, main, pathOf } from "./view.js";

const tableOf = (address) => address.match(/^\/tables\/\w+/)?.[0] ?? "";
const withoutTiming = (address) => address.replace(/[?&](in_play|last)/g, "");

class OneSheet {
  static isOffered() {
    return true;
  }

  // `pileTable` is the table that a pile has gone to, if a pile was begun since the viewfinder opened.
  constructor(address, _panel, pileTable = null) {
    this.address = pileTable && !tableOf(address) ? `${pileTable}/sheets` : address;
    this.pileTable = pileTable;
    this.leavesThePageOpen = false;
    // This field is added to the address when the viewfinder, and not the player, has chosen the moment.
    this.whenAutomatic = "automatic";
    // Why the last picture was refused, if it was.
    this.refusal = "";
  }

  async taken(location) {
    await go(location);
    return true;
  }

  // What to say while the sheet is as it was last taken.
  afterwards() {
    return this.refusal;
  }

  isOutdated() {
    return false;
  }

  follows() {
    return false;
  }

  left() {
    if (this.pileTable) go(this.pileTable);
  }
}

class Pile extends OneSheet {
  constructor(address, panel, pileTable) {
    super(`${pileTable ?? tableOf(address)}/sheets?many&pile`, panel, pileTable);
    this.list = panel.querySelector("#pile");
    if (!pileTable) this.list.replaceChildren();
    this.wasKnown = false;
  }

  // The first sheet may have started the table that the others join.
  async taken(location) {
    this.pileTable = tableOf(location);
    this.address = `${this.pileTable}/sheets?many&pile`;
    this.refusal = "";
    this.wasKnown = location.endsWith("?known");
    const listed = new DOMParser().parseFromString((await get(`${this.pileTable}/pile`)).text, "text/html");
    this.list.replaceChildren(...listed.querySelectorAll("#pile li"));
    return false;
  }

  afterwards(says) {
    return this.refusal || (this.wasKnown ? says.known : says.nextSheet);
  }
}

class WholeGame extends OneSheet {
  static isOffered() {
    return "inPlay" in main().dataset;
  }

  constructor(address) {
    super(`${pathOf(address)}?${address.split("?")[1] ?? ""}&in_play`);
    this.leavesThePageOpen = true;
    this.whenAutomatic = "watched";
    this.table = tableOf(address);
    this.whose = withoutTiming(address);
    // Until then a refusal only says that the sheet is blank.
    this.hasBegun = false;
  }

  // A player who has gone to another page, such as the rules, is left there.
  async taken(location) {
    this.address = `${pathOf(location)}/photo?in_play`;
    this.hasBegun = true;
    this.refusal = "";
    const isFollowing = [this.table, pathOf(location)].includes(pathOf(here()));
    if (isFollowing) await go(location);
    return Boolean(document.querySelector("[data-finished]")) && isFollowing;
  }

  afterwards(says) {
    return (this.hasBegun && this.refusal) || says.watching;
  }

  follows(address) {
    return (this.hasBegun && pathOf(address) === pathOf(this.address)) || withoutTiming(address) === this.whose;
  }

  isOutdated() {
    return tableOf(here()) !== this.table && !["/rules", "/learn"].includes(pathOf(here()));
  }
}

export const USES = { one: OneSheet, pile: Pile, game: WholeGame };
