// Connects VS Code to `shaderpad dap`, and makes F5 work with no launch.json.

import { execFile } from "node:child_process";
import { dirname } from "node:path";
import * as vscode from "vscode";

function isOpenInWindow(shaderpad: string, file: string): Promise<boolean> {
  return new Promise((resolve) => execFile(shaderpad, ["ctl", "--file", file, "status"], (error) => resolve(!error)));
}

async function debugActiveFile(shaderpad: string): Promise<vscode.DebugConfiguration | undefined> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme !== "file") {
    void vscode.window.showInformationMessage("Open a saved shader or a project to debug it.");
    return undefined;
  }
  const attaches = await isOpenInWindow(shaderpad, document.fileName);
  return {
    type: "shaderpad",
    request: attaches ? "attach" : "launch",
    name: attaches ? "Click a pixel in shaderpad" : "Debug a pixel",
    program: document.fileName,
    cwd: vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath ?? dirname(document.fileName),
    findProject: !attaches,
    alwaysStop: true,
  };
}

/** `program` gives the path of shaderpad. */
export function registerDebugger(program: () => string): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterDescriptorFactory("shaderpad", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(program(), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath }),
    }),
    vscode.debug.registerDebugConfigurationProvider("shaderpad", {
      // With no launch.json, the configuration is empty.
      resolveDebugConfiguration: async (_folder, configuration) => {
        if (configuration.request) {
          return configuration;
        }
        const made = await debugActiveFile(program());
        return made && { ...configuration, ...made };
      },
    }),
  );
}
