// Other people's clients and validators against the binary that BINARY names, on the sample library.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Ajv from "ajv";

const { BINARY, PYTHON } = process.env;
const [HERE, ROOT] = [import.meta.dirname, join(import.meta.dirname, "../..")];
const CALLS = JSON.parse(readFileSync(join(HERE, "calls.json"), "utf8"));
const home = mkdtempSync(join(tmpdir(), "applenotes-"));

// No account or key of the person who runs this reaches the clients.
const env = {
  HOME: home,
  PATH: `${join(HERE, "node_modules/.bin")}:${process.env.PATH}`,
  HF_HOME: process.env.HF_HOME ?? join(homedir(), ".cache/huggingface"),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  APPLENOTES_DEMO: "true",
  APPLENOTES_ALLOW: "read",
  APPLENOTES_DATA_DIR: join(home, "data"),
};
const run = async (program, ...rest) => (await promisify(execFile)(program, rest, { env, cwd: home, maxBuffer: 1 << 26 })).stdout;

await promisify(execFile)(BINARY, ["--demo", "--data-dir", env.APPLENOTES_DATA_DIR, "index"]);
const server = spawn(BINARY, ["serve", "--port", "0"], { env });
const address = new URL((await once(createInterface(server.stdout), "line"))[0]);
const [url, bearer] = [`${address.origin}/mcp`, `Bearer ${address.hash.split("=")[1]}`];
after(() => {
  server.kill();
  rmSync(home, { recursive: true });
});

async function callEveryTool({ tools }, call) {
  assert.deepEqual(tools.map((tool) => tool.name).sort(), Object.keys(CALLS).sort());
  for (const { name, outputSchema } of tools) {
    const result = await call(name, CALLS[name]);
    assert.ok(!result.isError && result.structuredContent && new Ajv().validate(outputSchema, result.structuredContent), name);
  }
}

const transports = {
  stdio: () => new StdioClientTransport({ command: BINARY, args: ["mcp"], env }),
  bridge: () => new StdioClientTransport({ command: BINARY, args: ["mcp", "--connect"], env }),
  HTTP: () => new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: bearer } } }),
};
for (const [name, transport] of Object.entries(transports)) {
  for (const mode of ["legacy", "auto"]) {
    test(`the TypeScript SDK over ${name}, negotiating ${mode}`, async (context) => {
      const client = new Client({ name: "checks", version: "1" }, { versionNegotiation: { mode } });
      context.after(() => client.close());
      await client.connect(transport());
      assert.equal(client.getNegotiatedProtocolVersion() >= "2026-07-28", mode === "auto");
      await callEveryTool(await client.listTools(), (name, input) => client.callTool({ name, arguments: input }));
    });
  }
}

test("the Python SDK over stdio and HTTP", () => run(PYTHON, join(HERE, "python_sdk.py"), BINARY, url, bearer));

const targets = {
  stdio: [BINARY, "mcp", ...Object.entries(env).flatMap(([name, value]) => ["-e", `${name}=${value}`])],
  HTTP: [url, "--transport", "http", "--header", `Authorization: ${bearer}`],
};
for (const [name, target] of Object.entries(targets)) {
  test(`the Inspector over ${name}`, async () => {
    const ask = async (...rest) => JSON.parse(await run("mcp-inspector", "--cli", ...target, "--method", ...rest));
    await callEveryTool(await ask("tools/list"), (tool, input) => ask("tools/call", "--tool-name", tool, "--tool-args-json", JSON.stringify(input)));
  });
}

// The other scenarios need the suite's own example tools.
const SCENARIOS = ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection", "http-header-validation", "caching"];

test("the conformance suite", async (context) => {
  // The suite sends no token, so this adds it. A foreign Host or Origin passes through as it is.
  const proxy = createServer((incoming, outgoing) => {
    const own = `127.0.0.1:${proxy.address().port}`;
    const headers = Object.entries(incoming.headers).map(([name, value]) => [name, value.replace(own, address.host)]);
    const options = { method: incoming.method, headers: { ...Object.fromEntries(headers), authorization: bearer } };
    incoming.pipe(request(url, options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers))));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  context.after(() => proxy.close());
  for (const scenario of SCENARIOS) {
    await context.test(scenario, async () => {
      const report = await run("conformance", "server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--scenario", scenario);
      assert.match(report, /Passed: [1-9].* 0 failed/);
    });
  }
});

test("Claude Code connects to what setup wrote, and accepts the plugin", async () => {
  await run(BINARY, "setup", "claude-code");
  assert.match(await run("claude", "mcp", "list"), /apple-notes: .*Connected/);
  for (const folder of [ROOT, join(ROOT, "plugin")]) await run("claude", "plugin", "validate", "--strict", folder);
  await run("claude", "plugin", "marketplace", "add", ROOT);
  await run("claude", "plugin", "install", "apple-notes@applenotes");
  const [{ installPath }] = JSON.parse(await run("claude", "plugin", "list", "--json"));
  assert.ok(readdirSync(installPath).includes("skills") && !readdirSync(installPath).includes("package-lock.json"));
});

test("Codex lists what setup wrote, and the plugin", async () => {
  await run(BINARY, "setup", "codex");
  const [listed] = JSON.parse(await run("codex", "mcp", "list", "--json"));
  assert.deepEqual([listed.name, listed.enabled, listed.transport.command], ["apple-notes", true, BINARY]);
  await run("codex", "plugin", "marketplace", "add", ROOT);
  assert.match(await run("codex", "plugin", "list"), /apple-notes/);
});

test("mcpb accepts the manifest", () => run("mcpb", "validate", join(ROOT, "packaging/manifest.json")));

test("actionlint accepts the workflows", () => run("actionlint", ...["ci", "release"].map((name) => join(ROOT, `.github/workflows/${name}.yml`))));
