// Drives `shaderpad dap` with Microsoft's own test client. SHADERPAD names the program.

import { DebugClient } from "@vscode/debugadapter-testsupport";
import assert from "node:assert/strict";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, beforeEach, test } from "node:test";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "shaderpad-")));

function write(name: string, lines: string[]): string {
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

const library = write("lib.glsl", ["float twice(float a) {", "  return 2.0 * a;", "}"]);
const program = write("a.frag", [
  '#include "lib.glsl"',
  "out vec4 color;",
  "void main() {",
  "  vec2 p = floor(gl_FragCoord.xy);",
  "  float y = twice(p.y);",
  '  printf("y is %.1f", y);',
  "  color = vec4(sqrt(p.x - y));",
  "}",
]);
const launch = { program, pixel: [3, 4], size: [8, 8] };
const thread = { threadId: 1 };

let client: DebugClient;

beforeEach(async () => {
  client = new DebugClient(process.env.SHADERPAD ?? "shaderpad", "dap", "shaderpad");
  client.defaultTimeout = 60_000;
  await client.start();
});
afterEach(() => client.stop());
after(() => rmSync(folder, { recursive: true }));

test("a breakpoint in an include is hit, and its variables expand", async () => {
  await client.hitBreakpoint(launch, { path: library, line: 2 });
  const { stackFrames } = (await client.stackTraceRequest(thread)).body;
  assert.deepEqual(
    stackFrames.map((frame) => `${frame.name}:${frame.line}`),
    ["twice:2", "main:5"],
  );
  const frameId = stackFrames[1].id;
  const [locals] = (await client.scopesRequest({ frameId })).body.scopes;
  const p = (await client.variablesRequest(locals)).body.variables.find((variable) => variable.name === "p");
  assert.ok(p);
  const parts = (await client.variablesRequest(p)).body.variables;
  assert.deepEqual(
    parts.map((part) => Number(part.value)),
    [3, 4],
  );
  assert.equal(Number((await client.evaluateRequest({ expression: "twice(length(p))", frameId })).body.result), 10);
});

test("a step can be taken back, and the run prints and ends", async () => {
  await client.hitBreakpoint(launch, { path: program, line: 5 });
  await Promise.all([client.nextRequest(thread), client.assertStoppedLocation("step", { path: program, line: 6 })]);
  await Promise.all([client.stepBackRequest(thread), client.waitForEvent("stopped")]);
  assert.equal((await client.stackTraceRequest(thread)).body.stackFrames[0].line, 5);
  await Promise.all([
    client.continueRequest(thread),
    client.assertOutput("stdout", "y is 8.0\n"),
    client.waitForEvent("terminated"),
  ]);
});

test("a fault is an exception", async () => {
  const configure = async (): Promise<void> => {
    await client.waitForEvent("initialized");
    await client.setExceptionBreakpointsRequest({ filters: ["undefined"] });
    await client.configurationDoneRequest();
  };
  await Promise.all([configure(), client.launch(launch), client.assertStoppedLocation("exception", { line: 7 })]);
  assert.match((await client.exceptionInfoRequest(thread)).body.description ?? "", /sqrt of a negative/);
});

test("a pixel outside the image fails the launch", async () => {
  await assert.rejects(client.launch({ ...launch, pixel: [8, 0] }), /outside the image/);
});
