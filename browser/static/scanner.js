// The libraries that only a photo needs: OpenCV.js, the codecs, and the networks' convolution.
import { loadHeicDecoder } from "./heic.js";
import { loadDecoder } from "./jpeg.js";
import { defaultOptions } from "./mozjpeg/meta.js";
import loadEncoder from "./mozjpeg/mozjpeg_enc.js";
import loadOpenCV from "./opencv.js";
import { PngRows } from "./png.js";

const beside = (name) => new URL(name, import.meta.url).href;

const startOpenCV = () =>
  new Promise((resolve, reject) => {
    const instantiateWasm = (imports, receive) =>
      WebAssembly.instantiateStreaming(fetch(beside("opencv.wasm")), imports).then(({ instance }) => receive(instance), reject);
    loadOpenCV({ instantiateWasm }).then(resolve, reject);
  });

async function loadConvolver() {
  const { instance } = await WebAssembly.instantiateStreaming(fetch(beside("convolve.wasm")));
  const { memory, convolve } = instance.exports;
  return { memory, convolve, bytesAt: (address, length) => new Uint8Array(memory.buffer, address, length) };
}

export async function loadLibraries() {
  const [cv, convolver, decodeJpeg, encoder] = await Promise.all([
    startOpenCV(),
    loadConvolver(),
    loadDecoder(beside("jpeg-turbo.wasm")),
    loadEncoder({ noInitialRun: true }),
  ]);
  const codecs = {
    decodeJpeg,
    encodeJpeg: (rgba, width, height, quality) => encoder.encode(rgba, width, height, { ...defaultOptions, quality, progressive: false }),
    // Few photos are HEIC, so that library is loaded only for such a photo.
    loadHeicDecoder: () => loadHeicDecoder(beside("libheif.wasm")),
    PngRows,
  };
  return { cv, codecs, convolver };
}
