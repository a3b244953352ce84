// The pixels of a PNG, a row at a time. A browser would decode the whole picture, at 8 bytes a pixel in WebKit.
// inside/png_file.py reads the file and inflates its data, and this module does what would be too slow in Python.
import { Shrunk, onWhite } from "./shrunk.js";

// The first byte of a row names its filter. Each byte of the row is stored as its difference from a prediction.
const [NONE, LEFT, UP, AVERAGE, PAETH] = [0, 1, 2, 3, 4];

function paeth(left, up, corner) {
  const fromLeft = Math.abs(up - corner);
  const fromUp = Math.abs(left - corner);
  const fromCorner = Math.abs(left + up - 2 * corner);
  if (fromLeft <= fromUp && fromLeft <= fromCorner) return left;
  return fromUp <= fromCorner ? up : corner;
}

// Undoes the filter, in place. Both rows start with `step` zeros, which stand for the pixel left of the picture.
function unfilter(filter, row, above, step) {
  const end = row.length;
  if (filter === LEFT) for (let at = step; at < end; at += 1) row[at] += row[at - step];
  else if (filter === UP) for (let at = step; at < end; at += 1) row[at] += above[at];
  else if (filter === AVERAGE) for (let at = step; at < end; at += 1) row[at] += (row[at - step] + above[at]) >> 1;
  else if (filter === PAETH) for (let at = step; at < end; at += 1) row[at] += paeth(row[at - step], above[at], above[at - step]);
  else if (filter !== NONE) throw new Error("This PNG has an unknown filter");
}

export class PngRows {
  // A pixel has `channels` samples of `depth` bits: grey, grey and alpha, RGB, or RGBA. If there is one sample of up to
  // 8 bits, `palette` gives the RGBA for each value of that sample.
  constructor({ width, height, depth, channels, palette }, longSidePx) {
    Object.assign(this, { width, depth, channels, palette });
    this.picture = new Shrunk(width, height, longSidePx);
    this.step = Math.ceil((depth * channels) / 8);
    this.rowBytes = Math.ceil((width * depth * channels) / 8);
    this.row = new Uint8Array(this.step + this.rowBytes);
    this.above = new Uint8Array(this.step + this.rowBytes);
    this.rgb = new Uint8Array(width * 3);
  }

  // Takes the inflated bytes of some whole rows.
  add(bytes) {
    for (let start = 0; start < bytes.length; start += 1 + this.rowBytes) {
      [this.row, this.above] = [this.above, this.row];
      this.row.set(bytes.subarray(start + 1, start + 1 + this.rowBytes), this.step);
      unfilter(bytes[start], this.row, this.above, this.step);
      this.picture.addRow(this.asRgb(this.row.subarray(this.step)));
    }
  }

  asRgb(samples) {
    if (this.channels === 3 && this.depth === 8) return samples;
    return this.palette ? this.fromPalette(samples) : this.fromSamples(samples);
  }

  fromPalette(samples) {
    const { width, depth, palette, rgb } = this;
    for (let x = 0; x < width; x += 1) {
      // A byte may hold several pixels, the first of them in its highest bits.
      const bit = x * depth;
      const entry = 4 * ((samples[bit >> 3] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1));
      for (let colour = 0; colour < 3; colour += 1) rgb[3 * x + colour] = onWhite(palette[entry + colour], palette[entry + 3]);
    }
    return rgb;
  }

  // Of a sample with 16 bits, we take only the higher byte, which comes first.
  fromSamples(samples) {
    const { width, channels, step, rgb } = this;
    const sampleBytes = step / channels;
    const colourStep = channels < 3 ? 0 : sampleBytes;
    const hasAlpha = channels % 2 === 0;
    for (let x = 0, at = 0; x < width; x += 1, at += step) {
      const alpha = hasAlpha ? samples[at + step - sampleBytes] : 255;
      for (let colour = 0; colour < 3; colour += 1) {
        const level = samples[at + colour * colourStep];
        rgb[3 * x + colour] = alpha === 255 ? level : onWhite(level, alpha);
      }
    }
    return rgb;
  }
}
