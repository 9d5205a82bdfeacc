// The official TypeScript clients search, preview and forget, and call every tool of the dialects.
// EFFACE names the program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/**
 * @typedef {{command: string, args: string[], cwd: string, env: Record<string, string>}} Server
 * @typedef {{action: "decline"} | {action: "accept", content: {confirm: string}}} Answer
 * @typedef {(message: string) => Answer} Owner
 * @typedef {(server: Server, owner: Owner) => Promise<Client | Client1>} Connect
 * @typedef {(tool: string, args: Record<string, unknown>) => Promise<any>} JsonCall
 */

const PROGRAM = process.env.EFFACE ?? assert.fail("set EFFACE to the built program");
const SECRET = "Zq7vkx4mwp9trhjd";
const INFO = { name: "efface-tests", version: "1" };
const capabilities = { elicitation: {} };
const FOLDERS = ["HOME", "TMPDIR", "EFFACE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"].concat(
  ["CACHE_HOME", "CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"].map((x) => `XDG_${x}`),
);

/** @type {Connect} */
async function version1(server, owner) {
  const client = new Client1(INFO, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, (request) => owner(request.params.message));
  await client.connect(new Transport1(server));
  return client;
}

/** @type {(mode: "legacy" | "auto", expected: string) => Connect} */
const version2 = (mode, expected) => async (server, owner) => {
  const client = new Client(INFO, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", (request) => owner(request.params.message));
  await client.connect(new StdioClientTransport(server));
  assert.equal(client.getNegotiatedProtocolVersion(), expected);
  return client;
};

/** @type {(t: import("node:test").TestContext) => {cwd: string, env: Server["env"], isStored: () => boolean}} */
function world(t) {
  const cwd = mkdtempSync(join(tmpdir(), "efface-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const env = Object.fromEntries(FOLDERS.map((folder) => [folder, join(cwd, folder)]));
  const isStored = () =>
    readdirSync(env.EFFACE_HOME).some((file) =>
      readFileSync(join(env.EFFACE_HOME, file)).includes(SECRET),
    );
  return { cwd, env, isStored };
}

/** @type {Record<string, (call: JsonCall, isStored: () => boolean) => Promise<void>>} */
const DIALECTS = {
  async agentmemory(call, isStored) {
    const { memory } = await call("memory_save", { content: `The shed code is ${SECRET}.` });
    const { lesson } = await call("memory_lesson_save", { content: `Never shed ${SECRET}.` });
    const { results, lessons } = await call("memory_smart_search", { query: "shed", limit: 20 });
    assert.deepEqual([results[0].obsId, lessons[0].lessonId], [memory.id, lesson.id]);
    assert.equal(
      (await call("memory_recall", { query: "shed" })).results[0].content,
      memory.content,
    );
    assert.equal((await call("memory_lesson_recall", { query: "shed" })).lessons.length, 1);
    assert.equal((await call("memory_governance_delete", { memoryIds: [memory.id] })).deleted, 1);
    assert.ok(isStored());
    assert.ok((await call("memory_lesson_delete", { lessonId: lesson.id })).success);
    assert.equal((await call("memory_audit", {}))[0].operation, "forget");
  },
  async bilinc(call, isStored) {
    const [key, value, reason] = ["shed", { code: SECRET }, "a trial"];
    const { entryVersion } = await call("commit_mem", { key, value });
    const { id } = (await call("snapshot", { action: "create" })).snapshot;
    await call("revise", { key, value: 7, expected_version: entryVersion });
    assert.deepEqual((await call("history", { key })).entries[0].before, value);
    assert.deepEqual((await call("diff", { from_snapshot_id: id })).modified, [key]);
    const token = (await call("rollback", { snapshot_id: id, reason })).confirmationToken;
    await call("rollback", { snapshot_id: id, reason, mode: "execute", confirmation_token: token });
    assert.deepEqual((await call("recall", { query: key })).results[0].value, value);
    assert.ok(isStored());
    assert.ok((await call("forget", { key, reason, purge: true })).removed);
  },
};

for (const [name, connect] of Object.entries({
  "sdk 1, with a handshake": version1,
  "client 2, with a handshake": version2("legacy", "2025-11-25"),
  "client 2, stateless": version2("auto", "2026-07-28"),
})) {
  test(name, { timeout: 120_000 }, async (t) => {
    const { cwd, env, isStored } = world(t);
    const input = JSON.stringify({ id: "a", text: `The shed code is ${SECRET}.` }) + "\n";
    execFileSync(PROGRAM, ["import", "-"], { cwd, env, input });

    /** @type {Answer[]} */
    const answers = [{ action: "decline" }, { action: "accept", content: { confirm: "1" } }];
    const client = await connect({ command: PROGRAM, args: ["mcp"], cwd, env }, (message) => {
      assert.match(message, /s1 [^]*Type 1 to forget$/);
      return answers.shift() ?? assert.fail("a third dialog");
    });
    t.after(() => client.close());
    /** @type {(name: string, args: Record<string, unknown>) => Promise<string>} */
    const call = async (name, args) =>
      JSON.stringify(await client.callTool({ name, arguments: args }));

    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "forget_apply"));
    assert.match(await call("search", { query: "shed", no_text: true }), /s1 /);
    assert.match(await call("forget_preview", { sources: ["s1"] }), /1 source erased/);
    assert.match(await call("forget_apply", { sources: ["s1"] }), /form was declined/);
    assert.ok(isStored());
    assert.match(await call("forget_apply", { sources: ["s1"] }), /Forgotten: 1 source erased/);
    assert.ok(!isStored());
    assert.match(await call("search", { query: "shed" }), /Nothing matches/);
  });

  for (const [dialect, story] of Object.entries(DIALECTS)) {
    test(`${name}, ${dialect}`, { timeout: 120_000 }, async (t) => {
      const { cwd, env, isStored } = world(t);
      const server = { command: PROGRAM, args: ["mcp", "--tools", dialect], cwd, env };
      const client = await connect(server, (message) => ({
        action: "accept",
        content: { confirm: message.match(/Type (\d+) to forget$/)?.[1] ?? "" },
      }));
      t.after(() => client.close());
      const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
      await story(async (name, args) => {
        uncalled.delete(name);
        const { content, isError } = await client.callTool({ name, arguments: args });
        assert.ok(
          !isError && Array.isArray(content) && content.length === 1,
          JSON.stringify(content),
        );
        return JSON.parse(content[0].text);
      }, isStored);
      assert.deepEqual([...uncalled], []);
      assert.ok(!isStored());
    });
  }
}
