// Hands pi's events to `efface hook`, and its replies to the model and the owner.

import { execFile } from "node:child_process";
import type {
  ExtensionAPI,
  ExtensionContext,
  InputEventResult,
  ToolCallEventResult,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";

const COMMAND: readonly [string, ...string[]] = ["efface", "hook"];
const GUARD: boolean = false;
const TIMEOUT_MS: number = 30_000;

type Fields = Readonly<Record<string, string | undefined>>;
type Members = Readonly<Record<string, unknown>>;
type Delivery = "steer" | "followUp" | "nextTurn";

interface Reply {
  systemMessage?: string;
  decision?: string;
  reason?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecisionReason?: string;
    updatedToolOutput?: ToolResultEventResult;
  };
}

// Any other start may continue a session that already has the brief.
const STARTS: Fields = { new: "clear", fork: "fork" };
const ENDS: Fields = { new: "clear", fork: "resume", resume: "resume" };

// A failure must not stop pi. `efface doctor` reports it.
const FAILED: Reply = GUARD
  ? { systemMessage: "efface did not answer, so this turn went unguarded. Run efface doctor." }
  : {};

function run(event: Members): Promise<Reply> {
  const [program, ...args] = "tool_name" in event ? [...COMMAND, "--guard"] : COMMAND;
  const options = { timeout: TIMEOUT_MS, maxBuffer: Infinity };
  return new Promise<Reply>((resolve): void => {
    const child = execFile(program, args, options, (error, stdout): void => {
      try {
        resolve(error && !stdout ? FAILED : JSON.parse(stdout || "{}"));
      } catch {
        resolve(FAILED);
      }
    });
    child.stdin?.on("error", (): void => {}).end(JSON.stringify(event));
  });
}

export default function (pi: ExtensionAPI): void {
  async function hook(
    context: ExtensionContext,
    name: string,
    fields: Members = {},
    deliverAs: Delivery = "nextTurn",
  ): Promise<Reply> {
    const event: Members = {
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      ...fields,
    };
    const reply: Reply = await run(event);
    const text: string | undefined = reply.hookSpecificOutput?.additionalContext;
    if (text) {
      const content: { type: "text"; text: string }[] = [{ type: "text", text }];
      await pi.sendMessage({ customType: "efface", content, display: false }, { deliverAs });
    }
    const notice: string | undefined = reply.reason ?? reply.systemMessage;
    if (notice && context.hasUI) {
      context.ui.notify(notice, "warning");
    } else if (notice) {
      console.error(notice);
    }
    return reply;
  }

  pi.on("session_start", async (event, context): Promise<void> => {
    await hook(context, "SessionStart", { source: STARTS[event.reason] ?? "resume" });
  });
  pi.on("session_compact", async (_, context): Promise<void> => {
    await hook(context, "SessionStart", { source: "compact" });
  });
  pi.on("input", async (event, context): Promise<InputEventResult | undefined> => {
    // Only the owner gives directives.
    if (event.source === "extension") return;
    const fields: Members = { prompt: event.text };
    const reply: Reply = await hook(context, "UserPromptSubmit", fields, event.streamingBehavior);
    return reply.decision === "block" ? { action: "handled" } : undefined;
  });
  pi.on("agent_end", async (_, context): Promise<void> => {
    await hook(context, "Stop");
  });
  pi.on("session_shutdown", async (event, context): Promise<void> => {
    await hook(context, "SessionEnd", { reason: ENDS[event.reason] });
  });

  if (!GUARD) return;
  pi.on("tool_call", async (event, context): Promise<ToolCallEventResult | undefined> => {
    const fields: Members = { tool_name: event.toolName, tool_input: event.input };
    const reply: Reply = await hook(context, "PreToolUse", fields);
    const reason: string | undefined = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async (event, context): Promise<ToolResultEventResult | undefined> => {
    const { toolName, content, details, structuredContent } = event;
    const tool_response: Members = { content, details, structuredContent };
    const reply: Reply = await hook(context, "PostToolUse", { tool_name: toolName, tool_response });
    return reply.hookSpecificOutput?.updatedToolOutput;
  });
}
