// The three uses of the viewfinder: one sheet, a pile of sheets, and a whole game. A use knows the
// address for its next picture, and what to do once the program has accepted a picture.
//
// All that a use needs after a reload is in its `progress`, which can be stored as JSON:
// - `address`: the address of the camera button that opened the viewfinder.
// - `label`: the words on that button, such as "Photograph Ben's sheet".
// - `pileTable`: the table that a pile has gone to, once its first sheet has been accepted.
// - `sheet`: the sheet of a followed game, once its first picture has been accepted.
import { here } from "./host.js";
import { get } from "./requests.js";
import { go, main, pathOf } from "./view.js";

// A player may look at these pages in the middle of a game, and the camera goes on following it.
const PAGES_OF_HELP = ["/rules", "/learn"];

const tableOf = (address) => address.match(/^\/tables\/\w+/)?.[0] ?? "";

// add_photos.py lists the flags.
const withFlag = (address, flag) => `${address}${address.includes("?") ? "&" : "?"}${flag}`;

// A camera button's address gains or loses the flags `in_play` and `last` as the game goes on. We
// remove them to see whether two addresses are for the same sheet.
const withoutTiming = (address) => address.replace(/[?&](in_play|last)/g, "");

class OneSheet {
  name = "one";
  takesMany = false;
  // If this is true, the viewfinder is a strip above the page. Otherwise it covers the page.
  leavesThePageOpen = false;
  // This flag tells the program that the viewfinder chose the moment, and the player did not.
  automaticFlag = "automatic";
  // This is why the last picture was refused. It is empty if that picture was accepted.
  refusal = "";

  constructor(progress) {
    this.progress = progress;
  }

  static isOffered() {
    return true;
  }

  // Returns the address for a photo from the camera app or from the phone's photos. If the player
  // began a pile on the home page and then switched to one sheet, that sheet joins the pile's
  // table.
  addressForFiles() {
    const { address, pileTable } = this.progress;
    return pileTable && !tableOf(address) ? `${pileTable}/sheets` : address;
  }

  addressFor(isAutomatic) {
    const address = withFlag(this.addressForFiles(), "viewfinder");
    return isAutomatic ? withFlag(address, this.automaticFlag) : address;
  }

  // The program has accepted a picture, and `location` is the page that shows the result.
  // Resolves to whether the viewfinder's job is complete.
  async taken(location) {
    await go(location, { toTop: true });
    return true;
  }

  // The program has accepted a picture after the viewfinder closed. We go to the page with the
  // result, as we do for a photo that the player has chosen from the phone.
  async takenAfterClosing(location) {
    await go(location, { toTop: true });
  }

  // Returns what to say for as long as the sheet looks as it did in the last picture.
  afterwards() {
    return this.refusal;
  }

  // Returns whether the page that is now shown ends this use.
  isOutdated() {
    return false;
  }

  // Returns whether a camera button with this address asks for the sheet that we are following.
  follows() {
    return false;
  }

  changedTo(name) {
    return makeUse(name, this.progress);
  }

  // The viewfinder has closed, and the player has not gone to another page.
  async finish() {
    if (this.progress.pileTable) await go(this.progress.pileTable);
  }
}

class Pile extends OneSheet {
  name = "pile";
  takesMany = true;
  // This is true if the last picture showed a sheet that the table had already.
  wasKnown = false;

  // Photos that are chosen in the middle of a pile join that pile.
  addressForFiles() {
    const { address, pileTable } = this.progress;
    return `${pileTable ?? tableOf(address)}/sheets?many`;
  }

  addressFor(isAutomatic) {
    return withFlag(super.addressFor(isAutomatic), "pile");
  }

  // The first sheet may have started the table that the others join.
  async taken(location) {
    this.progress.pileTable = tableOf(location);
    this.refusal = "";
    this.wasKnown = location.endsWith("?known");
    return false;
  }

  // Resolves to the list items that show the sheets of the pile, the latest first.
  async listedSheets() {
    if (!this.progress.pileTable) return [];
    const reply = await get(`${this.progress.pileTable}/pile`);
    const list = new DOMParser().parseFromString(reply.text, "text/html");
    return [...list.querySelectorAll("#pile li")];
  }

  afterwards(says) {
    return this.refusal || (this.wasKnown ? says.known : says.nextSheet);
  }
}

class WholeGame extends OneSheet {
  name = "game";
  takesMany = true;
  leavesThePageOpen = true;
  automaticFlag = "watched";

  static isOffered() {
    return "inPlay" in main().dataset;
  }

  get hasBegun() {
    return Boolean(this.progress.sheet);
  }

  get table() {
    return tableOf(this.progress.address);
  }

  addressForFiles() {
    const { address, sheet } = this.progress;
    return withFlag(sheet ? `${sheet}/photo` : address, "in_play");
  }

  // We show the result only if the player is on the table's page or on the sheet's page. A player
  // who is reading another page, such as the rules, is left there.
  async taken(location) {
    this.progress.sheet = pathOf(location);
    this.refusal = "";
    const isWatching = [this.table, this.progress.sheet].includes(pathOf(here()));
    if (!isWatching) return false;
    await go(location);
    return Boolean(document.querySelector("[data-finished]"));
  }

  // The player has left the game, and is not brought back to it.
  async takenAfterClosing() {}

  // Until a picture has been accepted, we do not show a refusal. It would most likely only say that
  // the sheet is blank, as it should be before the first drawing.
  afterwards(says) {
    return (this.hasBegun && this.refusal) || says.watching;
  }

  isOutdated() {
    return tableOf(here()) !== this.table && !PAGES_OF_HELP.includes(pathOf(here()));
  }

  follows(address) {
    const isForOurSheet = pathOf(address) === `${this.progress.sheet}/photo`;
    return isForOurSheet || withoutTiming(address) === withoutTiming(this.progress.address);
  }

  // The page below the strip already shows the game.
  async finish() {}
}

const USES = { one: OneSheet, pile: Pile, game: WholeGame };

export const makeUse = (name, progress) => new USES[name](progress);
export const isUseOffered = (name) => USES[name].isOffered();
