// How the page reaches the program: here, a server over the network. The static site has its own version of this file.
export const here = () => location.pathname + location.search;
export const anchor = () => location.hash;

export function arrive(address, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
}

export const openFile = (address) => location.assign(address);

// One attempt. It fails if nothing is heard for `patience` ms, or for `thinking` ms once a body has been sent whole.
export function exchange(address, { body, headers, patience, thinking = patience, onSent }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let watchdog;
    const allow = (ms) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => request.abort(), ms);
    };
    request.open(body === undefined ? "GET" : "POST", address);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = request.onprogress = () => allow(patience);
    request.upload.onload = () => {
      allow(thinking);
      onSent?.();
    };
    request.onloadend = () => {
      clearTimeout(watchdog);
      if (!request.status) return reject(new Error("no answer"));
      const { pathname, search } = new URL(request.responseURL);
      resolve({ status: request.status, text: request.responseText, address: pathname + search });
    };
    allow(patience);
    request.send(body);
  });
}

// Whether a slow part of a page is fetched before it can be seen.
export const loadsEagerly = true;
