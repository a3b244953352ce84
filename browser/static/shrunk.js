// A picture that is made smaller as its rows arrive, so that it is never in memory at its full size.
const CHANNELS = 3;

// Each square of `factor` × `factor` pixels becomes their average. `levels` holds the result as rows of BGR.
export class Shrunk {
  // The result's longer side is from `longSidePx` to twice that, unless the picture is smaller.
  constructor(fullWidth, fullHeight, longSidePx) {
    this.fullWidth = fullWidth;
    this.fullHeight = fullHeight;
    this.factor = Math.max(1, Math.floor(Math.max(fullWidth, fullHeight) / longSidePx));
    this.width = Math.ceil(fullWidth / this.factor);
    this.height = Math.ceil(fullHeight / this.factor);
    this.levels = new Uint8Array(this.width * this.height * CHANNELS);
    // These are the sums for the row of the result that is being made.
    this.sums = new Uint32Array(this.width * CHANNELS);
    this.rowsAdded = 0;
  }

  get isComplete() {
    return this.rowsAdded === this.fullHeight;
  }

  // Adds the next row of the full picture, which has three levels for each pixel: red, green and blue.
  addRow(rgb) {
    const { sums, factor, fullWidth } = this;
    for (let left = 0, sumAt = 0; left < fullWidth; left += factor, sumAt += CHANNELS) {
      const end = Math.min(left + factor, fullWidth) * CHANNELS;
      for (let at = left * CHANNELS; at < end; at += CHANNELS) {
        sums[sumAt] += rgb[at + 2];
        sums[sumAt + 1] += rgb[at + 1];
        sums[sumAt + 2] += rgb[at];
      }
    }
    this.rowsAdded += 1;
    if (this.rowsAdded % factor === 0 || this.isComplete) this.finishRow();
  }

  finishRow() {
    const { sums, factor, fullWidth, levels } = this;
    const row = Math.ceil(this.rowsAdded / factor) - 1;
    // The squares at the bottom and at the right may be cut short.
    const rowsInSquare = this.rowsAdded - row * factor;
    const start = row * sums.length;
    for (let left = 0, sumAt = 0; left < fullWidth; left += factor, sumAt += CHANNELS) {
      const count = rowsInSquare * Math.min(factor, fullWidth - left);
      for (let at = sumAt; at < sumAt + CHANNELS; at += 1) levels[start + at] = sums[at] / count + 0.5;
    }
    sums.fill(0);
  }
}

// Returns the level that a partly transparent pixel has on white paper.
export const onWhite = (level, alpha) => 255 - Math.round(((255 - level) * alpha) / 255);
