// HEIC through libheif. A phone stores such a photo as a grid of small tiles, so we decode one row of tiles at a time.
// Safari's own decoder always holds the whole photo, and other browsers have none.
import startLibheif from "./libheif.js";
import { Shrunk, onWhite } from "./shrunk.js";

// These are values of the enumerations in libheif's heif_image.h.
const COLORSPACE_RGB = 1;
const CHROMA_INTERLEAVED_RGB = 10;
const CHROMA_INTERLEAVED_RGBA = 11;
const CHANNEL_INTERLEAVED = 10;
// This is room for anything that libheif writes as a result. The largest is its `heif_image_tiling`.
const RESULT_BYTES = 128;

function putOnWhite(rgba, rgb) {
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += 3) {
    for (let colour = 0; colour < 3; colour += 1) rgb[to + colour] = onWhite(rgba[from + colour], rgba[from + 3]);
  }
}

// The tiles may be wider or higher than the photo. If the photo is turned, the spare pixels may come before it, and
// libheif then gives an offset. In version 1.23 that offset counts the used pixels of the first tile, and not the spare
// ones, so we work the number out ourselves.
const spareBefore = (offset, tilesPx, photoPx) => (offset ? tilesPx - photoPx : 0);

class HeicFile {
  // `heif` is an instance of the library that serves only this file, so nothing but the tiles needs to be freed.
  constructor(heif, bytes) {
    this.heif = heif;
    this.error = heif._malloc(RESULT_BYTES);
    this.result = heif._malloc(RESULT_BYTES);
    const input = heif._malloc(bytes.length);
    heif.HEAPU8.set(bytes, input);
    const context = heif._heif_context_alloc();
    this.call("context_read_from_memory_without_copy", context, input, bytes.length, 0);
    this.call("context_get_primary_image_handle", context, this.result);
    this.handle = this.numberAt(this.result);
    this.hasAlpha = Boolean(heif._heif_image_handle_has_alpha_channel(this.handle));
    // The 1 asks for the tiles of the upright photo.
    this.call("image_handle_get_image_tiling", this.handle, 1, this.result);
    const fields = ["columns", "rows", "tileWidth", "tileHeight", "width", "height", "topOffset", "leftOffset"];
    for (const [index, name] of fields.entries()) this[name] = this.numberAt(this.result + 4 * (index + 1));
  }

  numberAt(address) {
    return this.heif.HEAPU32[address / 4];
  }

  // Calls a function that returns a `heif_error`, whose first field is 0 for success.
  call(name, ...values) {
    this.heif[`_heif_${name}`](this.error, ...values);
    if (this.numberAt(this.error)) throw new Error("libheif cannot decode this file");
  }

  decodeTile(column, row) {
    const chroma = this.hasAlpha ? CHROMA_INTERLEAVED_RGBA : CHROMA_INTERLEAVED_RGB;
    this.call("image_handle_decode_image_tile", this.handle, this.result, COLORSPACE_RGB, chroma, 0, column, row);
    const image = this.numberAt(this.result);
    const start = this.heif._heif_image_get_plane_readonly(image, CHANNEL_INTERLEAVED, this.result);
    const width = this.heif._heif_image_get_width(image, CHANNEL_INTERLEAVED);
    const height = this.heif._heif_image_get_height(image, CHANNEL_INTERLEAVED);
    return { image, start, stride: this.numberAt(this.result), width, height };
  }

  // Fills `rgb` with one row of the photo, from a row of tiles. `y` counts from the top of those tiles.
  copyRow(tiles, y, rgb) {
    const channels = this.hasAlpha ? 4 : 3;
    let left = -spareBefore(this.leftOffset, this.columns * tiles[0].width, this.width);
    for (const { start, stride, width } of tiles) {
      const firstX = Math.max(0, left);
      const count = Math.max(0, Math.min(left + width, this.width) - firstX);
      const from = start + y * stride + (firstX - left) * channels;
      const levels = this.heif.HEAPU8.subarray(from, from + count * channels);
      if (this.hasAlpha) putOnWhite(levels, rgb.subarray(3 * firstX));
      else rgb.subarray(3 * firstX).set(levels);
      left += width;
    }
  }

  shrunk(longSidePx) {
    const picture = new Shrunk(this.width, this.height, longSidePx);
    const rgb = new Uint8Array(this.width * 3);
    for (let row = 0; row < this.rows; row += 1) {
      const tiles = Array.from({ length: this.columns }, (_, column) => this.decodeTile(column, row));
      const { height } = tiles[0];
      const firstY = row === 0 ? spareBefore(this.topOffset, this.rows * height, this.height) : 0;
      for (let y = firstY; y < height && !picture.isComplete; y += 1) {
        this.copyRow(tiles, y, rgb);
        picture.addRow(rgb);
      }
      for (const { image } of tiles) this.heif._heif_image_release(image);
    }
    if (!picture.isComplete) throw new Error("The tiles of this file do not cover its photo");
    return picture;
  }
}

// Resolves to a function that opens a file. The result has a `width` and a `height`, and `shrunk` decodes it.
export async function loadHeicDecoder(address) {
  const library = await WebAssembly.compileStreaming(fetch(address));
  const instantiateWasm = (imports, receive) => receive(new WebAssembly.Instance(library, imports));
  return (bytes) => new HeicFile(startLibheif({ instantiateWasm }), bytes);
}
