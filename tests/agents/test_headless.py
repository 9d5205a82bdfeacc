"""Each agent without its TUI, as a script would run it."""

from harness import PASSWORD, PROJECT, AgentCase, Say, Think


class Headless(AgentCase):
    def test_a_session_resumes_without_the_forgotten_password(self, agent):
        world, model = agent.world, agent.model
        agent.set_up()
        (PROJECT / "db.conf").write_text(f"port 5432\nlogin {PASSWORD}\n")
        session = agent.ask(
            f"The staging login is {PASSWORD}, please check it.",
            [Think(), agent.read(PROJECT / "db.conf")],
            [Think(f"They said {PASSWORD}."), Say(f"The file agrees on {PASSWORD}.")],
        )
        self.assertIn(f"login {PASSWORD}", model.news())
        before = "\n".join(world.holders(PASSWORD))
        self.assertIn(f"{session}.jsonl", before)
        self.assertIn("share/efface", before)

        world.forget("--text", "--agents", "--drop-reasoning", secret=PASSWORD)
        self.assertEqual(world.holders(PASSWORD), [])

        forgotten_at = len(model.requests)
        self.assertEqual(agent.ask("Where were we?", resume=session), session)
        self.assertIn("The file agrees on [forgotten]", model.turns()[-1].text)
        self.assertFalse(model.was_sent(PASSWORD, since=forgotten_at))
        self.assertEqual(world.holders(PASSWORD), [])
