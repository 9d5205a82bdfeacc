"""What `efface setup` writes, as the agents take it, and staying off the record inside them."""

import json
from pathlib import Path

from harness import HOME, PASSWORD, AgentCase, Claude, Codex, Say, wait_for

INHERITED = r"off\s+the\s+record,\s+as\s+the\s+one\s+before"


def stored(agent):
    """The store's whole content."""
    return agent.world.run("efface", "export")


def codex_check(agent):
    checks = agent.world.json("doctor")["checks"]
    return next(check for check in checks if check["name"] == "codex")


def servers(agent):
    """The ids of Codex's background processes."""
    rows = agent.world.run("ps", "-ww", "-eo", "pid,args").splitlines()
    return {row.split()[0] for row in rows if "codex app-server" in row}


class Setup(AgentCase):
    def test_a_resumed_session_has_each_brief_once(self, agent):
        agent.set_up()
        agent.world.json("remember", "Indent with tabs", "--pin")
        session = agent.ask("Hello.")
        agent.ask("Again.", resume=session)
        self.assertEqual(agent.model.turns()[-1].text.count("Indent with tabs"), 1)

        agent.world.json("remember", "Ship on Mondays", "--pin")
        agent.ask("Once more.", resume=session)
        self.assertEqual(agent.model.turns()[-1].text.count("Ship on Mondays"), 1)

    def test_doctor_tells_of_hooks_that_a_comment_keeps_from_running(self, agent):
        agent.set_up()
        files = agent.world.json("setup", agent.name)["files"]
        hooks = next(Path(file["path"]) for file in files if file["part"] == "hooks")
        agent.ask("Water the ferns.")
        hooks.write_text(hooks.read_text().replace("{", "{ // mine", 1))
        agent.ask("Feed the cat.")
        self.assertIn("ferns", stored(agent))
        self.assertNotIn("Feed the cat", stored(agent))
        self.assertIn("not plain JSON", agent.world.run("efface", "doctor"))

    def test_the_reading_tools_work_headless_after_an_upgrade(self, agent):
        link = Path(agent.world.run("sh", "-c", "command -v efface").strip())
        old, new = HOME / "efface-1.0", HOME / "efface-2.0"
        link.rename(old)
        link.symlink_to(old)
        agent.set_up()
        old.rename(new)
        link.unlink()
        link.symlink_to(new)

        agent.allowed = ""
        agent.world.json("remember", "Invoices go out on Mondays")
        agent.ask("When do we bill?", [agent.tool("search", query="invoices")], [Say("Found.")])
        self.assertIn("go out on Mondays", agent.model.news())
        self.assertIn("When do we bill?", stored(agent))


class ClaudeOffTheRecord(AgentCase):
    agents = (Claude,)

    def test_the_window_and_the_status_line_follow_the_owner(self, agent):
        agent.set_up()
        public = agent.ask("Use tabs.")
        tui = agent.open()
        tui.wait("efface: capturing")
        agent.world.json("private", "start")
        tui.wait("efface: off the record")
        agent.world.json("private", "stop")
        tui.wait("efface: capturing")

        agent.chat(tui, f"/forgetted it is {PASSWORD}", [Say("Go on.")])
        tui.wait("a private window opened")
        tui.wait("efface: off the record")
        agent.send(tui, "/branch")
        tui.wait("Branched")
        agent.chat(tui, f"In the branch, {PASSWORD}", [Say("Heard in the branch.")])
        agent.send(tui, "/clear")
        tui.wait(INHERITED)
        agent.chat(tui, f"After clearing, {PASSWORD}", [Say("Heard after clearing.")])
        tui.wait("efface: off the record")

        agent.send(tui, f"/resume {public}")
        tui.wait("this session is stored")
        tui.wait("efface: capturing")
        agent.chat(tui, "Ship it.", [Say("Shipped.")])
        agent.quit(tui)
        agent.world.json("import", "--agents")
        self.assertIn("Ship it.", stored(agent))
        self.assertNotIn(PASSWORD, stored(agent))

    def test_a_fork_from_the_command_line_is_told_the_truth(self, agent):
        agent.set_up()
        tui = agent.open("--fork-session", resume=agent.ask("Off the record."))
        tui.wait("efface: off the record")
        agent.chat(tui, f"In the fork, {PASSWORD}", [Say("Heard in the fork.")])
        self.assertNotIn("this session is stored", tui.scrollback())
        agent.chat(tui, "Back on the record, ship it.", [Say("Shipped.")])
        tui.wait("efface: capturing")
        agent.quit(tui)
        self.assertIn("ship it.", stored(agent))
        self.assertNotIn(PASSWORD, stored(agent))


class CodexOffTheRecord(AgentCase):
    agents = (Codex,)

    def test_the_window_follows_the_owner(self, agent):
        agent.set_up()
        tui = agent.open()
        agent.chat(tui, "Off the record.", [Say("Go on.")])
        for command in ("fork", "new", "clear"):
            agent.send(tui, f"/{command}")
            if command != "clear":
                tui.wait("Where should the")
                tui.press("Enter")
            tui.wait("Fork created" if command == "fork" else r"\A(?![\s\S]*Heard)[\s\S]*Ask Codex")
            reply = [Say(f"Heard after {command}.")]
            agent.model.script(reply)
            agent.send(tui, f"{PASSWORD} after {command}")
            # A session that is still starting ignores Enter.
            tui.press_until("Enter", f"Heard after {command}")
            agent.finish_turn(tui, reply)
            tui.wait(INHERITED)
        agent.chat(tui, "Back on the record, ship it.", [Say("Shipped.")])
        agent.world.json("import", "--agents")
        self.assertIn("ship it.", stored(agent))
        self.assertNotIn(PASSWORD, stored(agent))

    def private_run(self, agent):
        """Has Codex, started by a shell, hear the password and run a command that prints it."""
        tui = agent.open(under=["efface", "private", "run", "--", "sh", "-c", '"$@"; exit', "sh"])
        replies = [agent.shell(f"echo {PASSWORD} | tr - +")], [Say("It is printed.")]
        agent.chat(tui, f"Print {PASSWORD}", *replies)
        self.assertIn(PASSWORD.replace("-", "+"), agent.model.news())
        agent.quit(tui)
        self.assertEqual(agent.world.holders(PASSWORD), [])

    def test_a_private_run_does_not_use_the_running_server(self, agent):
        agent.set_up()
        outside = agent.open()
        agent.chat(outside, "Use tabs, Walnut-Quince.", [Say("Tabs it is.")])
        self.assertTrue(agent.world.holders("Walnut-Quince"))
        before = servers(agent)
        self.assertTrue(before)
        self.private_run(agent)
        wait_for(lambda: servers(agent) == before, "only the server outside to be left")
        agent.chat(outside, "Ship it.", [Say("Shipped.")])
        wait_for(lambda: "Shipped." in stored(agent), "the session outside to be captured")

    def test_a_private_run_leaves_no_server(self, agent):
        agent.set_up()
        self.private_run(agent)
        wait_for(lambda: not servers(agent), "the run's server to end")
        agent.chat(agent.open(), "Ship it.", [Say("Shipped.")])
        wait_for(lambda: "Shipped." in stored(agent), "the next session to be captured")


class CodexTrust(AgentCase):
    agents = (Codex,)

    def test_doctor_agrees_with_codex(self, agent):
        def compare(status, words):
            self.assertEqual({hook["trustStatus"] for hook in agent.hooks()}, {status})
            check = codex_check(agent)
            self.assertEqual(check["ok"], status == "trusted", check)
            self.assertIn(words, check["detail"])

        agent.world.run("efface", "setup", "codex")
        untrusted = agent.config.read_text()
        compare("untrusted", "not trusted")
        agent.trust_hooks()
        compare("trusted", "are registered")

        file = HOME / ".codex/hooks.json"
        hooks = json.loads(file.read_text())
        for (group,) in hooks["hooks"].values():
            group["hooks"][0] |= {"timeout": 45, "statusMessage": 'Saving "naïve" words'}
        file.write_text(json.dumps(hooks))
        compare("modified", "changed since")
        agent.config.write_text(untrusted)
        agent.trust_hooks()
        compare("trusted", "are registered")
