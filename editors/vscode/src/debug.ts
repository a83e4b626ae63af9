// Connects VS Code to `shaderpad dap`, and makes F5 work with no launch.json.

import { execFile } from "node:child_process";
import { dirname } from "node:path";
import * as vscode from "vscode";
import { options, program } from "./program";

function isOpenInWindow(file: string): Promise<boolean> {
  const status = ["ctl", "--file", file, "status"];
  return new Promise((resolve) => execFile(program(), status, options, (error) => resolve(!error)));
}

async function debugActiveFile(): Promise<vscode.DebugConfiguration | undefined> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme !== "file") {
    void vscode.window.showInformationMessage("Open a saved shader or a project to debug it.");
    return undefined;
  }
  const attaches = await isOpenInWindow(document.fileName);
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

export function registerDebugger(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterDescriptorFactory("shaderpad", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["dap"], options),
    }),
    vscode.debug.registerDebugConfigurationProvider("shaderpad", {
      // With no launch.json, the configuration is empty.
      resolveDebugConfiguration: async (folder, configuration) => {
        if (configuration.request) {
          return { cwd: folder?.uri.fsPath, ...configuration };
        }
        const made = await debugActiveFile();
        return made && { ...configuration, ...made };
      },
    }),
  );
}
