// efface's plugin for OpenCode. `efface setup opencode` writes it, and `--remove` deletes it.
import { spawnSync } from "node:child_process";

/**
 * @typedef {{ id: string, type: string, text?: string, synthetic?: boolean, sessionID?: string, messageID?: string }} Part
 * @typedef {{ parentID?: string, time: { created: number } }} Session
 * @typedef {{ additionalContext?: string, permissionDecisionReason?: string, updatedToolOutput?: object }} Specific
 * @typedef {{ systemMessage?: string, decision?: string, reason?: string, hookSpecificOutput?: Specific }} Reply
 * @typedef {{ tool: string, sessionID: string }} Call
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: Session }> }} session
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 */

/** @type {string[]} */
const COMMAND = ["efface", "hook"];
/** @type {boolean} */
const GUARD = false;
const PATIENCE_MS = 30_000;
const NOTICE_MS = 15_000;

/** @param {{ client: Client, directory: string }} host */
export const Efface = async ({ client, directory }) => {
  const loaded = Date.now();
  /** @type {Map<string, string>} The brief of each session that has had a prompt. */
  const briefs = new Map();

  /** @type {(message: string) => void} */
  const tell = (message) => {
    const body = { message, variant: "info", duration: NOTICE_MS };
    client.tui.showToast({ body }).catch(() => {});
  };

  /**
   * It blocks, as `opencode run` waits for no event's handler.
   * @param {string} name
   * @param {string} session
   * @param {Record<string, unknown>} [members]
   * @returns {Reply}
   */
  const hook = (name, session, members) => {
    const event = { hook_event_name: name, session_id: session, cwd: directory, ...members };
    const [program, ...args] = "tool_name" in event ? [...COMMAND, "--guard"] : COMMAND;
    try {
      const options = { input: JSON.stringify(event), timeout: PATIENCE_MS, maxBuffer: 1 << 28 };
      const done = spawnSync(program, args, options);
      if (done.status !== 0 && !done.stdout?.length) throw done.error;
      /** @type {Reply} */
      const reply = JSON.parse(done.stdout.toString() || "{}");
      if (reply.systemMessage) tell(reply.systemMessage);
      return reply;
    } catch {
      // The session goes on without efface, and `efface doctor` says why.
      if (GUARD) tell("efface did not answer, so this turn went unguarded. Run efface doctor.");
      return {};
    }
  };

  const guard = {
    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reply = hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      const reason = reply.hookSpecificOutput?.permissionDecisionReason;
      if (reason) throw new Error(reason);
    },

    /** @type {(call: Call, output?: object) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID }, output) => {
      const reply = hook("PostToolUse", sessionID, { tool_name: tool, tool_response: output });
      Object.assign(output ?? {}, reply.hookSpecificOutput?.updatedToolOutput);
    },
  };

  return {
    ...(GUARD ? guard : {}),

    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const found = await client.session.get({ path: { id: sessionID } }).catch(() => undefined);
      const session = found?.data;
      // Another agent writes a subagent's prompts.
      if (session?.parentID) return;
      if (!briefs.has(sessionID)) {
        const fresh = briefs.size > 0 ? "clear" : "startup";
        const source = session && session.time.created < loaded ? "resume" : fresh;
        const started = hook("SessionStart", sessionID, { source });
        briefs.set(sessionID, started.hookSpecificOutput?.additionalContext ?? "");
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n\n");
      const reply = hook("UserPromptSubmit", sessionID, { prompt });
      if (reply.decision === "block" && reply.reason) {
        // OpenCode answers the error with a toast of its own, which says nothing of the cause.
        setTimeout(tell, 500, reply.reason);
        throw new Error(reply.reason);
      }
      const text = reply.hookSpecificOutput?.additionalContext;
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
