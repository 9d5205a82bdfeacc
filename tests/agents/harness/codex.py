"""The Codex CLI."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .agent import FormAgent
from .apis import Responses
from .model import Call, Json
from .terminal import Terminal
from .waiting import PATIENCE, wait_for
from .world import HOME, PROJECT

# Without `disable_paste_burst`, fast keys are taken for a paste, and Enter for a newline in it.
_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
disable_paste_burst = true
analytics.enabled = false
feedback.enabled = false
features.daemon_updates = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[projects."{project}"]
trust_level = "trusted"
"""


class Codex(FormAgent):
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    api = Responses()
    quit_command = "/quit"
    ready = r"(?i)gpt-.* · "
    busy = "esc to interrupt"
    pasted = r"\[Pasted Content"
    late_copies = ("logs_2.sqlite",)
    config = HOME / ".codex/config.toml"

    def configure(self) -> None:
        self.world.environment["MOCK_KEY"] = "made-up"
        self.config.parent.mkdir()
        self.config.write_text(_CONFIG.format(url=self.model.url, project=PROJECT))

    def set_up(self, *flags: str) -> None:
        super().set_up(*flags)
        self.trust_hooks()

    def trust_hooks(self) -> None:
        """Writes what the TUI writes when the owner trusts them all."""
        with self.config.open("a") as config:
            for hook in self.hooks():
                if hook["trustStatus"] == "trusted":
                    continue
                config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
                # A plugin's hook has a second hash, of the plugin's files.
                names = ("trusted_hash", "trusted_content_hash")
                for name, value in zip(names, hook["currentHash"].split("/"), strict=False):
                    config.write(f"{name} = {json.dumps(value)}\n")

    def hooks(self) -> list[Json]:
        """The project's hooks, as Codex itself lists them."""
        messages = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "0"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(PROJECT)]}},
        ]
        with subprocess.Popen(
            ["codex", "app-server"],
            env=self.world.environment,
            cwd=PROJECT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            assert server.stdout
            # The server drops unanswered requests at the end of its input, so that stays open.
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
            server.communicate(timeout=PATIENCE)
        return list(reply["result"]["data"][0]["hooks"])

    def server_is_running(self) -> bool:
        record = HOME / ".codex/app-server-daemon/daemon.pid"
        return record.exists() and Path(f"/proc/{json.loads(record.read_text())['pid']}").exists()

    def wait_until_released(self) -> None:
        """The server keeps a thread for about a minute after its TUI has gone."""
        locks = HOME / ".codex/thread-writer-locks"
        wait_for(lambda: not any(locks.glob("[!.]*.lock")), "Codex's server to drop its threads")

    def shell(self, command: str) -> Call:
        return self._script("exec_command", {"cmd": command})

    def read(self, file: Path) -> Call:
        return self.shell(f"cat {file}")

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return self._script(f"mcp__efface__{name}", arguments)

    def _script(self, tool: str, arguments: Json) -> Call:
        """Codex's default models reach every tool through JavaScript."""
        return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        session = ["resume", resume] if resume else []
        events = self.world.run("codex", "exec", "--json", *flags, *session, prompt)
        return str(json.loads(events.splitlines()[0])["thread_id"])

    def tui_command(self, resume: str | None) -> list[str]:
        return ["codex", "resume", resume] if resume else ["codex"]

    def keeps(self, session: str) -> Sequence[str]:
        return (f"{session}.jsonl", "history.jsonl")

    def open_form(self, tui: Terminal) -> str:
        tui.wait("Allow the efface MCP server to run tool")
        tui.press("Enter")
        return tui.wait("1 required unanswered").string

    def submit_form(self, tui: Terminal, answer: str) -> None:
        tui.enter(answer)

    def decline_form(self, tui: Terminal) -> None:
        tui.press("F6")
