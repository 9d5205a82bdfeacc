// efface's plugin for OpenCode. `efface setup opencode` writes it, and `--remove` deletes it.
import { spawnSync } from "node:child_process";

/**
 * @typedef {{ id: string, type: string, text?: string, synthetic?: boolean, sessionID?: string, messageID?: string }} Part
 * @typedef {{ parentID?: string, time: { created: number } }} Session
 * @typedef {{ systemMessage?: string, hookSpecificOutput?: { additionalContext?: string } }} Reply
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: Session }> }} session
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 */

/** @type {string[]} */
const COMMAND = ["efface", "hook"];
const PATIENCE_MS = 30_000;
const NOTICE_MS = 15_000;

/** @param {{ client: Client, directory: string }} host */
export const Efface = async ({ client, directory }) => {
  const loaded = Date.now();
  /** @type {Map<string, string>} The brief of each session that has had a prompt. */
  const briefs = new Map();

  /**
   * Gives what the model is to be told. It blocks, as `opencode run` waits for no event's handler.
   * @param {string} name
   * @param {string} session
   * @param {Record<string, string>} [members]
   * @returns {string}
   */
  const hook = (name, session, members) => {
    const event = { hook_event_name: name, session_id: session, cwd: directory, ...members };
    const input = JSON.stringify(event);
    try {
      const done = spawnSync(COMMAND[0], COMMAND.slice(1), { input, timeout: PATIENCE_MS });
      /** @type {Reply} */
      const reply = JSON.parse(done.stdout.toString() || "{}");
      if (reply.systemMessage) {
        const body = { message: reply.systemMessage, variant: "info", duration: NOTICE_MS };
        client.tui.showToast({ body }).catch(() => {});
      }
      return reply.hookSpecificOutput?.additionalContext ?? "";
    } catch {
      // The session goes on without efface, and `efface doctor` says why.
      return "";
    }
  };

  return {
    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const found = await client.session.get({ path: { id: sessionID } }).catch(() => undefined);
      const session = found?.data;
      // Another agent writes a subagent's prompts.
      if (session?.parentID) return;
      if (!briefs.has(sessionID)) {
        const fresh = briefs.size > 0 ? "clear" : "startup";
        const source = session && session.time.created < loaded ? "resume" : fresh;
        briefs.set(sessionID, hook("SessionStart", sessionID, { source }));
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n\n");
      const text = hook("UserPromptSubmit", sessionID, { prompt });
      const last = parts.at(-1);
      if (text && last) {
        // Parts are read in the order of their ids.
        const { id, messageID } = last;
        parts.push({ id: `${id}e`, sessionID, messageID, type: "text", text, synthetic: true });
      }
    },

    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = briefs.get(sessionID ?? "");
      // Some providers take only one system message.
      if (brief) system.push([system.pop(), brief].filter(Boolean).join("\n\n"));
    },

    /** @type {(input: { sessionID?: string }, output: { env: Record<string, string> }) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },

    /** @type {(input: { event: { type: string, properties: { sessionID: string } } }) => Promise<void>} */
    event: async ({ event }) => {
      if (event.type === "session.idle") hook("Stop", event.properties.sessionID);
    },
  };
};
