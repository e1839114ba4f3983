// Starts `kcel lsp`, and starts it again when its settings change.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const documentSelector = ["yaml", "json", "go"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const outputChannel = window.createOutputChannel("kcel", { log: true });
  const start = async () => {
    await deactivate();
    const settings = workspace.getConfiguration("kcel");
    const server = {
      command: settings.get("path", "kcel"),
      args: ["lsp", ...settings.get<string[]>("arguments", [])],
    };
    client = new LanguageClient("kcel", server, { documentSelector, outputChannel });
    await client.start().catch(() => {
      window.showErrorMessage(`Cannot run ${server.command}. Install kcel, or set kcel.path.`);
    });
  };
  // One start waits for another, or a server would be left running.
  let started = start();
  const restart = () => {
    started = started.then(start);
    return started;
  };
  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("kcel.restart", restart),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("kcel") && restart(),
    ),
  );
  await started;
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
