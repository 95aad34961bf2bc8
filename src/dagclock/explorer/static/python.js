// The worker, seen from the page: one request at a time, and none that takes for ever.
// It is the page's first script, and no module, so that Python loads while all else does.

/**
 * @typedef {{ message: string, field?: string | null, event?: number | null }} Problem
 * @typedef {Record<string, string>} Fields
 * @typedef {Python} Started This script leaves one in the global `python`.
 * @typedef {{ slots?: Fields, fill?: Fields, link?: string, problem?: Problem }} Reply
 */

const PATIENCE_SECONDS = 10;

class Python {
  /** @param {URL} script */
  constructor(script) {
    this.script = script;
    this.worker = new Worker(script, { type: "module" });
    /** Rejects if Python cannot be loaded. */
    this.ready = this.#next();
    this.ready.catch(() => {}); // The page tells of it, once its own script has come.
  }

  /**
   * Wait for one reply before the next request.
   * @param {object} request
   * @returns {Promise<Reply>}
   */
  async ask(request) {
    await this.ready;
    this.worker.postMessage(JSON.stringify(request));
    try {
      return JSON.parse(await this.#next(AbortSignal.timeout(1000 * PATIENCE_SECONDS)));
    } catch (error) {
      // Python can neither be interrupted nor trusted after a crash, so start another.
      this.worker.terminate();
      this.worker = new Worker(this.script, { type: "module" });
      this.ready = this.#next();
      return { problem: { message: `This could not be worked out: ${error}` } };
    }
  }

  /**
   * @param {AbortSignal} [timeout]
   * @returns {Promise<string>}
   */
  #next(timeout) {
    return new Promise((resolve, reject) => {
      this.worker.onmessage = ({ data }) =>
        data.failure ? reject(data.failure) : resolve(data.reply);
      this.worker.onerror = () => reject("its script did not load.");
      timeout?.addEventListener("abort", () =>
        reject(`it was stopped after ${PATIENCE_SECONDS} seconds.`),
      );
    });
  }
}

if (location.protocol !== "file:") {
  const { src, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
  Object.assign(globalThis, { python: new Python(new URL(`worker.js?${dataset.options}`, src)) });
}
