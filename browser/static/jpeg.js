// JPEG through libjpeg-turbo, which can decode at a fraction of the size. WebKit's own decoder always holds the whole.
const TJPF_BGR = 1;
const CHANNELS = 3;

function fail() {
  throw new Error("libjpeg-turbo cannot decode this file");
}

const IMPORTS = {
  // The library leaves by `longjmp` on an error, and by the system calls only to exit.
  env: { setjmp: () => 0, longjmp: fail },
  wasi_snapshot_preview1: {
    environ_sizes_get: () => 0,
    environ_get: fail,
    proc_exit: fail,
    fd_close: fail,
    fd_seek: fail,
    fd_write: fail,
  },
};

function decode({ memory, malloc, tjInitDecompress, tjDecompressHeader3, tjDecompress2 }, jpeg, longSidePx) {
  const allocate = (size) => malloc(size) || fail();
  const [handle, input, header] = [tjInitDecompress(), allocate(jpeg.length), allocate(16)];
  new Uint8Array(memory.buffer, input, jpeg.length).set(jpeg);
  // It writes four numbers, the width and the height first.
  if (tjDecompressHeader3(handle, input, jpeg.length, header, header + 4, header + 8, header + 12) !== 0) fail();
  const sides = [...new Uint32Array(memory.buffer, header, 2)];
  // The library scales by a whole number of eighths.
  const scale = Math.min(1, Math.ceil((8 * longSidePx) / Math.max(...sides)) / 8);
  const [width, height] = sides.map((side) => Math.ceil(side * scale));
  const size = width * height * CHANNELS;
  const output = allocate(size);
  if (tjDecompress2(handle, input, jpeg.length, output, width, 0, height, TJPF_BGR, 0) !== 0) fail();
  return { width, height, levels: new Uint8Array(memory.buffer, output, size) };
}

// Resolves to a function that gives rows of BGR, with a longer side of at least `longSidePx` if the picture has that.
// Each picture gets an instance of its own, whose memory goes when the picture does.
export async function loadDecoder(address) {
  const library = await WebAssembly.compileStreaming(fetch(address));
  return (jpeg, longSidePx) => decode(new WebAssembly.Instance(library, IMPORTS).exports, jpeg, longSidePx);
}
