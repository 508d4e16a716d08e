// Starts `webnn-spec lsp` for Bikeshed files. The server does all the work.
import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** @type {LanguageClient | undefined} */
let client;

export async function activate() {
  const [command, ...args] = workspace.getConfiguration("webnnSpec").get("command", ["webnn-spec", "lsp"]);
  const documentSelector = [{ scheme: "file", language: "bikeshed" }];
  client = new LanguageClient("webnnSpec", "WebNN spec", { command, args }, { documentSelector });
  await client.start();
}

export function deactivate() {
  return client?.stop();
}
