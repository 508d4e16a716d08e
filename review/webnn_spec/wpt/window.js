// What tests expect of a window. The value of this script sets it up, and returns the function that
// attaches to testharness.js once that has loaded.

(ask, pathname, search, title) => {
  class URLSearchParams {
    #pairs;

    constructor(query = "") {
      const decode = (text) => decodeURIComponent(text.replaceAll("+", " "));
      const parts = query.replace(/^\?/, "").split("&").filter(Boolean);
      this.#pairs = parts.map((part) => /^([^=]*)=?(.*)/.exec(part).slice(1).map(decode));
    }

    getAll(name) {
      return this.#pairs.filter(([key]) => key === name).map(([, value]) => value);
    }

    get(name) {
      return this.getAll(name)[0] ?? null;
    }

    has(name) {
      return this.get(name) !== null;
    }
  }

  async function fetch(address) {
    const text = ask("read", String(address));
    if (text === undefined) return { ok: false, status: 404 };
    return { ok: true, status: 200, text: async () => text, json: async () => JSON.parse(text) };
  }

  Object.assign(globalThis, {
    Window: class Window {},
    window: globalThis,
    location: { pathname, search },
    isSecureContext: true,
    crossOriginIsolated: true,
    META_TITLE: title,
    GLOBAL: { isWindow: () => true, isWorker: () => false, isShadowRealm: () => false },
    URLSearchParams,
    fetch,
  });

  return () => {
    const message = (result) => String(result.message ?? "");
    add_result_callback((test) => ask("result", String(test.name), test.status, message(test)));
    add_completion_callback((tests, harness) => {
      const results = tests.map((test) => [String(test.name), test.status, message(test)]);
      ask("complete", harness.status, message(harness), results);
    });
  };
};
