"""Forgetting one prompt by its ref, with what its tools printed."""

from harness import AGENTS, PASSWORD, PROJECT, AgentCase, Say, long_output


class Turns(AgentCase):
    agents = AGENTS

    def test_a_prompt_takes_its_tool_calls_and_the_session_resumes(self, agent):
        world, model = agent.world, agent.model
        agent.set_up()
        (PROJECT / "db.conf").write_text(f"login {PASSWORD}\n")
        (PROJECT / "show.sh").write_text(long_output("cat db.conf"))
        session = agent.ask("Fetch the ladder.", [agent.shell("echo Rung8Seven")], [Say("Here.")])
        calls = [agent.read(PROJECT / "db.conf")], [agent.shell("sh show.sh")]
        agent.ask("Inspect the settings.", *calls, [Say("They are sound.")], resume=session)
        world.run("efface", "import", "--agents")
        self.assertTrue(world.holders(PASSWORD))

        hit = world.json("search", "--author", "owner", "inspect")["hits"][0]
        world.forget(hit["ref"], "--agents", "--drop-reasoning")
        self.assertEqual(world.holders(PASSWORD), [])

        forgotten_at = len(model.requests)
        agent.ask("Where were we?", resume=session)
        self.assertFalse(model.was_sent(PASSWORD, since=forgotten_at))
        for kept in ("Rung8Seven", "They are sound."):
            self.assertIn(kept, model.turns()[-1].text)
