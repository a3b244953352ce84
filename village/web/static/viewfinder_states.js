// The states of the viewfinder, and every way from one state to another. viewfinder.js only does
// each state's work, and reports events. Its first comment explains the words that we use here.
//
// Each state lists the events that it answers, with the state that each event leads to. Any other
// event is ignored. A button that names its event in `data-event` is greyed out while that event
// would be ignored.

// Every open state answers these events, so the player is never trapped.
const ALWAYS = {
  // The player has tapped the close button, or pressed Escape.
  done: "closed",
  // The player has gone to another page, for example with Back.
  left: "closed",
  // The player has tapped the camera button of another sheet, below the strip of a followed game.
  open: "starting",
};

// These are the player's ways out of a camera that does not work well.
const WAYS_OUT = {
  otherLens: "starting",
  // The player wants the phone's camera app, or a photo that is already on the phone.
  otherSource: "closed",
};

export const STATES = {
  closed: {
    open: "starting",
    // The page was reloaded while a picture was being read.
    openWithPicture: "reading",
  },

  // We have asked for the camera. The browser may be asking the player for permission.
  starting: {
    started: "looking",
    failed: "failed",
    hidden: "paused",
    otherUse: "starting",
    ...WAYS_OUT,
    ...ALWAYS,
  },

  // The program judges small frames, and says when to take one.
  looking: {
    taken: "reading",
    // The video has ended, or has been black for a few seconds.
    cameraOff: "starting",
    failed: "failed",
    hidden: "paused",
    otherUse: "looking",
    ...WAYS_OUT,
    ...ALWAYS,
  },

  // A picture is being sent and read. It waits in the queue of uploads.js, which keeps it through a
  // reload. We take no other picture meanwhile.
  reading: {
    accepted: "looking",
    // The picture was the last that was wanted: the one sheet, or the last turn of a game.
    complete: "closed",
    refused: "refused",
    stuck: "unsent",
    // The picture did not survive a reload.
    discarded: "looking",
    ...ALWAYS,
    done: "finishing",
  },

  // The program has refused the picture. We show the reason for long enough to be read.
  refused: {
    explained: "looking",
    shutter: "looking",
    hidden: "paused",
    otherUse: "looking",
    ...WAYS_OUT,
    ...ALWAYS,
  },

  // The program does not answer. The picture stays in the queue, and "Try again" sends it.
  unsent: {
    sending: "reading",
    discarded: "looking",
    ...ALWAYS,
  },

  // The player has tapped the close button while a picture was being read. That picture may change
  // the winner, so we wait for it. A second tap closes at once, and the picture is still read.
  finishing: {
    accepted: "closed",
    complete: "closed",
    refused: "closed",
    stuck: "closed",
    discarded: "closed",
    ...ALWAYS,
  },

  // The page is out of sight, so the camera is off.
  paused: {
    visible: "starting",
    ...ALWAYS,
  },

  // The camera does not work. We say why, and offer "Try again" and the ways out. A player who
  // leaves to mend the cause in another app comes back through `paused` to a fresh start.
  failed: {
    tryAgain: "starting",
    hidden: "paused",
    ...WAYS_OUT,
    ...ALWAYS,
  },
};
