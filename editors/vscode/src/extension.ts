// Connects VS Code to `shaderpad lsp` and `shaderpad dap`. Every feature is in those.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { registerDebugger } from "./debug";
import { options, program } from "./program";

let client: LanguageClient | undefined;

async function start(): Promise<void> {
  // The server passes over TOML files that are not shaderpad's.
  const documentSelector = [
    { language: "glsl", scheme: "file" },
    { language: "glsl", scheme: "untitled" },
    { pattern: "**/*.toml", scheme: "file" },
  ];
  client = new LanguageClient("shaderpad", { command: program(), args: ["lsp"], options }, { documentSelector });
  try {
    await client.start();
  } catch {
    const choice = await vscode.window.showErrorMessage(
      `Cannot start "${program()}". Install shaderpad, or say where it is.`,
      "Open Settings",
    );
    if (choice) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "shaderpad.path");
    }
  }
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    registerDebugger(),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("shaderpad.path")) {
        await deactivate();
        await start();
      }
    }),
  );
  void start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
}
