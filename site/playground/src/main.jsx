import { render } from "preact";
import { requestRun } from "./actions.js";
import { Banners } from "./panes/Banners.jsx";
import { CallPane } from "./panes/Call.jsx";
import { ResultPane } from "./panes/Result.jsx";
import { ReviewPane } from "./panes/Review.jsx";
import { PythonPane, SourcePane } from "./panes/Source.jsx";
import { Toolbar } from "./panes/Toolbar.jsx";
import { fetched } from "./sandbox/engine.js";
import { followScheme } from "webnn_spec/compare/page/scheme.js";
import * as state from "./state.js";
import { followAddress } from "./visits.js";
import { startPython, startWork } from "./work.js";
import "./styles/page.css";
import "./styles/editors.css";
import "./styles/panes.css";

function Page() {
  return (
    <>
      <Toolbar />
      <Banners />
      <main>
        <SourcePane />
        <PythonPane />
        <CallPane />
        <ResultPane />
        <ReviewPane />
      </main>
      <footer class="credit">
        Derived from the <a href="https://www.w3.org/TR/webnn/">Web Neural Network API</a> (pinned at{" "}
        {state.site.value.pin.slice(0, 7)}). Copyright © 2026 World Wide Web Consortium,{" "}
        <a href="https://www.w3.org/copyright/software-license-2023/">W3C Software and Document License</a>.
        Not endorsed by the W3C. <a href="licenses.txt">Other licences</a>
      </footer>
    </>
  );
}

async function start() {
  followScheme();
  if (location.protocol === "file:") throw new Error("Serve it over HTTP.");
  if (!Uint8Array.fromBase64)
    throw new Error("It needs Chrome 140, Firefox 133, Safari 18.2 or a later browser.");
  const read = (name) => fetched(name, (response) => response.json(), "Check your connection, and reload.");
  const started = read("site.json").then((site) => {
    state.site.value = site;
    startPython();
  });
  const [outline] = await Promise.all([read("document.json"), started]);
  state.outline.value = { ...outline, source: null };
  await followAddress();
  startWork();
  addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && requestRun(),
  );
  render(<Page />, document.getElementById("page"));
}

start().catch((error) => {
  document.body.textContent = `The playground cannot start. ${error.message}`;
});
