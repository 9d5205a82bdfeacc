"""What efface's own brief, replies and calls leave in each agent's files."""

from harness import PASSWORD, AgentCase, Say

KEPT = "Bins go out on Tuesday"


class OwnCopies(AgentCase):
    def assert_resumes_without_it(self, agent, session):
        world, model = agent.world, agent.model
        self.assertEqual(world.holders(PASSWORD), [])
        forgotten_at = len(model.requests)
        self.assertEqual(agent.ask("Where were we?", resume=session), session)
        self.assertIn("[forgotten]", model.turns()[-1].text)
        self.assertFalse(model.was_sent(PASSWORD, since=forgotten_at))
        self.assertEqual(world.holders(PASSWORD), [])

    def test_a_pinned_memory_is_not_sent_again(self, agent):
        world, model = agent.world, agent.model
        agent.set_up()
        agent.ask(
            "Keep both.",
            [agent.tool("remember", text=f'The "gate" code is {PASSWORD}', key="gate", pin=True)],
            [agent.tool("remember", text=KEPT, key="bins", pin=True)],
            [Say("Kept.")],
        )
        session = agent.ask("mem:recall gate", [agent.tool("history", key="gate")], [Say("Seen.")])
        self.assertEqual(model.turns()[-1].text.count(PASSWORD), 3)
        self.assertIn(f"{session}.jsonl", "\n".join(world.holders(PASSWORD)))

        remaining = world.json("forget", "r1", "--dry-run")["remaining"]
        self.assertIn(f"{session}.jsonl", str(remaining))
        world.forget("r1", "--agents")
        self.assert_resumes_without_it(agent, session)
        self.assertIn(KEPT, model.turns()[-1].text)

    def test_an_excerpt_goes_after_its_source_has_left_the_store(self, agent):
        world, model = agent.world, agent.model
        agent.set_up()
        agent.ask(f"The staging login is {PASSWORD}, please note it.")
        session = agent.ask(
            "Look it up.",
            [agent.tool("search", query="staging login", sources=True)],
            [agent.tool("read", refs=["s1"])],
            [Say("Found.")],
        )
        self.assertEqual(model.turns()[-1].text.count(PASSWORD), 3, "the brief and two replies")

        world.forget("s1")
        self.assertIn(f"{session}.jsonl", "\n".join(world.holders(PASSWORD)))
        world.forget("s1", "--agents")
        self.assert_resumes_without_it(agent, session)
