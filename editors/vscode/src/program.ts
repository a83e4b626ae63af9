// How shaderpad is started. Opening a folder must never run a program that the folder names or holds.

import { homedir } from "node:os";
import * as vscode from "vscode";

/** Only the user's own settings can name it. */
export function program(): string {
  return vscode.workspace.getConfiguration("shaderpad").get<string>("path") || "shaderpad";
}

/** Windows looks for a program in the working folder first, so that is never the project's. */
export const options = { cwd: homedir() };
