// Starts the language server for CSPm documents.

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const settings = workspace.getConfiguration("aeting");
  const command = settings.get("command", "aeting-check");
  const args = ["--lsp", ...settings.get<string[]>("arguments", [])];
  client = new LanguageClient("aeting", "AETing", { command, args }, {
    documentSelector: [{ language: "csp" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{csp,cspm}") },
  });
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
