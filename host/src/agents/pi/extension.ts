// Hands pi's events to `efface hook`, and its replies to the model and the owner.

import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const COMMAND: readonly [string, ...string[]] = ["efface", "hook"];
const TIMEOUT_MS: number = 30_000;

type Fields = Readonly<Record<string, string | undefined>>;
type Delivery = "steer" | "followUp" | "nextTurn";

interface Reply {
  systemMessage?: string;
  hookSpecificOutput?: { additionalContext?: string };
}

// Any other start may continue a session that already has the brief.
const STARTS: Fields = { new: "clear", fork: "fork" };
const ENDS: Fields = { new: "clear", fork: "resume", resume: "resume" };

function run(input: string): Promise<string> {
  const [program, ...args] = COMMAND;
  return new Promise<string>((resolve): void => {
    // A failure must not stop pi. `efface doctor` reports it.
    const child = execFile(program, args, { timeout: TIMEOUT_MS }, (_, stdout): void => {
      resolve(stdout);
    });
    child.stdin?.on("error", (): void => {}).end(input);
  });
}

export default function (pi: ExtensionAPI): void {
  async function hook(
    context: ExtensionContext,
    name: string,
    fields: Fields = {},
    deliverAs: Delivery = "nextTurn",
  ): Promise<void> {
    const event: Fields = {
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      ...fields,
    };
    const reply: Reply = JSON.parse((await run(JSON.stringify(event))) || "{}");
    const text: string | undefined = reply.hookSpecificOutput?.additionalContext;
    if (text) {
      const content: { type: "text"; text: string }[] = [{ type: "text", text }];
      await pi.sendMessage({ customType: "efface", content, display: false }, { deliverAs });
    }
    if (reply.systemMessage && context.hasUI) {
      context.ui.notify(reply.systemMessage, "warning");
    } else if (reply.systemMessage) {
      console.error(reply.systemMessage);
    }
  }

  pi.on("session_start", (event, context): Promise<void> => {
    return hook(context, "SessionStart", { source: STARTS[event.reason] ?? "resume" });
  });
  pi.on("session_compact", (_, context): Promise<void> => {
    return hook(context, "SessionStart", { source: "compact" });
  });
  pi.on("input", async (event, context): Promise<void> => {
    // Only the owner gives directives.
    if (event.source !== "extension") {
      await hook(context, "UserPromptSubmit", { prompt: event.text }, event.streamingBehavior);
    }
  });
  pi.on("agent_end", (_, context): Promise<void> => hook(context, "Stop"));
  pi.on("session_shutdown", (event, context): Promise<void> => {
    return hook(context, "SessionEnd", { reason: ENDS[event.reason] });
  });
}
