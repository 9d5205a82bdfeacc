"""The plugin from this repository's marketplace, alone and beside `efface setup`."""

from harness import AgentCase, Call, Claude, Codex, Say
from harness.world import HARNESS

FACT = "Invoices go out on Mondays"


class Plugin(AgentCase):
    agents = (Claude, Codex)

    def install(self, agent):
        verb = "install" if isinstance(agent, Claude) else "add"
        agent.world.run(agent.name, "plugin", "marketplace", "add", HARNESS / "marketplace")
        agent.world.run(agent.name, "plugin", verb, "efface@efface")

    def check(self, agent):
        checks = agent.world.json("doctor")["checks"]
        return next(check for check in checks if check["name"] == agent.name)

    def test_it_captures_briefs_and_serves_and_setup_doubles_nothing(self, agent):
        self.install(agent)
        if isinstance(agent, Codex):
            self.assertIn("not trusted", self.check(agent)["detail"])
            agent.trust_hooks()
        self.assertIn("the plugin gives it", self.check(agent)["detail"])
        agent.world.run("efface", "remember", FACT, "--pin")
        search = agent.tool("search", query="invoices")
        if isinstance(agent, Claude):
            agent.allowed += ",mcp__plugin_efface_efface"
            search = Call("mcp__plugin_efface_efface__search", search.arguments)
        session = agent.ask("Prune the pears.", [search], [Say("Done.")])
        self.assertIn("1 hit", agent.model.news())
        self.assertEqual(agent.model.turns()[0].text.count(FACT), 1)
        self.assertIn(("owner", "Prune the pears."), agent.captured(session))
        skills = agent.model.turns()[0].text.count("efface-recall")

        agent.set_up()
        self.assertTrue(self.check(agent)["ok"])
        first = len(agent.model.turns())
        agent.ask("mem: The van is blue")
        text = agent.model.turns()[first].text
        self.assertEqual(text.count(FACT), 1)
        self.assertEqual(text.count("efface has handled the directives"), 1)
        self.assertEqual(text.count("efface-recall"), skills)
        self.assertNotIn("plugin_efface_efface__", text)
