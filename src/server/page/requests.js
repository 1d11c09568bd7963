// Talks to the server, and shows what goes wrong.

/** The random name under which the server keeps this visitor's loops. */
const visitor = stored("visitor", crypto.getRandomValues(new Uint32Array(4)).join("-"));
store("visitor", visitor);

/** An answer of the server that is not a success. Its message says what to do. */
class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Sends a request to the API, and returns its answer. One with a body is a POST.
 * @template Answer
 * @param {string} path @param {object} [body] @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
async function request(path, body, signal) {
  const headers = { "Content-Type": "application/json", "Beamtune-Visitor": visitor };
  const method = body ? "POST" : "GET";
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("The server does not answer. Check that “beamtune serve” is still running. Your text is kept.");
  });
  if (response.ok) return response.json();
  const { error } = await response
    .json()
    .catch(() => ({ error: `The server answered with status ${response.status}.` }));
  throw new Refusal(response.status, error);
}

/**
 * Does some work. If it fails, `place` shows why, with a button that tries again.
 * @param {HTMLElement} place @param {() => Promise<void>} work @param {AbortSignal} [signal] Cancelled work has not failed.
 * @param {() => unknown} retry
 */
async function showingErrors(place, work, signal, retry = () => showingErrors(place, work)) {
  try {
    await work();
    place.replaceChildren();
  } catch (error) {
    if (signal?.aborted) return;
    const message = error instanceof Error ? error.message : String(error);
    place.replaceChildren(html("span", {}, message), button("Try again", retry));
  }
}

/** Work that is older than this many milliseconds is cancelled when its input changes. */
const PATIENCE = 300;

/**
 * Returns a function to call whenever the input of some work changes. One request is under way at a time, and the
 * last one has the latest input. Quick work may finish first, so that the page keeps up with a slider that is dragged.
 * @param {HTMLElement} errorPlace
 * @param {HTMLElement} output It is marked as busy meanwhile.
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
function following(errorPlace, output, work) {
  /** @type {{controller: AbortController, since: number} | null} */
  let running = null;
  let isOutdated = false;
  const refresh = async () => {
    isOutdated = true;
    if (running) {
      const { controller, since } = running;
      setTimeout(() => controller.abort(), since + PATIENCE - performance.now());
      return;
    }
    output.ariaBusy = "true";
    while (isOutdated) {
      isOutdated = false;
      running = { controller: new AbortController(), since: performance.now() };
      const { signal } = running.controller;
      await showingErrors(errorPlace, () => work(signal), signal, refresh);
    }
    running = null;
    output.ariaBusy = "false";
  };
  return refresh;
}
