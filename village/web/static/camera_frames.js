// Copies of the video's frames, which are made on canvases.

// This is the longer side of a frame's small copy. `FRAME_PX` in tracking.py has the same value.
const SMALL_SIDE_PX = 640;
// This quality, from 0 to 1, keeps the thin strokes of a pencil.
const JPEG_QUALITY = 0.92;
// A canvas holds a byte each for the red, the green, the blue and the alpha of a pixel.
const BYTES_PER_PIXEL = 4;
// A frame is black if no pixel's red, green or blue is above this, out of 255. Only a dead video
// gives such a frame, since even a dark room shows more noise than that.
const BLACK_LEVEL = 2;
// `canReadCanvas` draws a square with this side, and reads it back.
const TEST_SIDE_PX = 16;
// This is the red, green, blue and alpha of that square.
const TEST_COLOUR = [200, 120, 40, 255];
// Some browsers change a canvas's colours slightly, so that sites cannot use it to recognise the
// device. A change of up to this much, out of 255, does no harm to a picture.
const HARMLESS_CHANGE_LEVELS = 16;

const smallCanvas = document.createElement("canvas");

// Draws the source over the whole canvas, at this size. Returns the canvas's drawing context.
function draw(source, canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, width, height);
  return pen;
}

// One frame at its full size. The small copy is made from this frame and not from the video, so the
// frame that the program has judged is the very frame that it later reads.
export class Frame {
  canvas = document.createElement("canvas");

  copy(video) {
    draw(video, this.canvas, video.videoWidth, video.videoHeight);
  }

  get longSidePx() {
    return Math.max(this.canvas.width, this.canvas.height);
  }

  // Returns the small copy as an `ImageData`.
  small() {
    const scale = Math.min(1, SMALL_SIDE_PX / this.longSidePx);
    const width = Math.round(this.canvas.width * scale);
    const height = Math.round(this.canvas.height * scale);
    return draw(this.canvas, smallCanvas, width, height).getImageData(0, 0, width, height);
  }

  jpeg() {
    return new Promise((resolve) => this.canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  }

  // Safari is slow to free the memory of a canvas, unless the canvas is made empty.
  free() {
    Object.assign(this.canvas, { width: 0, height: 0 });
  }
}

export function isBlack({ data }) {
  const isAlpha = (index) => index % BYTES_PER_PIXEL === BYTES_PER_PIXEL - 1;
  return data.every((level, index) => level <= BLACK_LEVEL || isAlpha(index));
}

// Returns whether a canvas gives back what was drawn on it. With "resist fingerprinting", Firefox
// gives back random stripes instead, and so every picture that we took would be stripes too.
export function canReadCanvas() {
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: TEST_SIDE_PX, height: TEST_SIDE_PX });
  const pen = canvas.getContext("2d");
  const [red, green, blue] = TEST_COLOUR;
  pen.fillStyle = `rgb(${red}, ${green}, ${blue})`;
  pen.fillRect(0, 0, TEST_SIDE_PX, TEST_SIDE_PX);
  const { data } = pen.getImageData(0, 0, TEST_SIDE_PX, TEST_SIDE_PX);
  return data.every((level, index) => {
    const drawnLevel = TEST_COLOUR[index % BYTES_PER_PIXEL];
    return Math.abs(level - drawnLevel) <= HARMLESS_CHANGE_LEVELS;
  });
}
