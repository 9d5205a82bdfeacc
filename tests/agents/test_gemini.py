"""Gemini CLI's compression and saved chats, which write turns again."""

from harness import HOME, PASSWORD, AgentCase, Gemini, Say

# A compression keeps the last third of the history, and only if that makes it shorter.
LONG = "".join(f"{number**5} " for number in range(1000))


class Compression(AgentCase):
    agents = (Gemini,)

    def test_a_kept_private_turn_stays_out_and_is_blanked(self, agent):
        world = agent.world
        agent.set_up()
        tui = agent.open()
        agent.chat(tui, "Show the log.", [Say(f"{LONG}That was all.")])
        agent.chat(tui, "Off the record.", [Say("Go on.")])
        show = agent.shell(f"echo {PASSWORD}")
        agent.chat(tui, f"Print {PASSWORD} for me.", [show], [Say(f"It shows {PASSWORD} here.")])
        agent.chat(tui, "Back on the record.", [Say("Welcome back.")])
        agent.send(tui, "/compress")
        tui.wait("compressed from")
        agent.send(tui, "/chat save later")
        tui.wait("saved with tag")
        agent.chat(tui, "Water the figs.", [Say("They are watered.")])
        self.assertIn(PASSWORD, agent.model.turns()[-1].text, "the private turn was kept")
        self.assertNotIn("Show the log.", agent.model.turns()[-1].text)
        (session,) = agent.sessions()
        private = ("--session", session, "--private-only", "--agents")
        self.assertIn("(process ", world.run("efface", "forget", *private, "--dry-run"))
        agent.quit(tui)

        first, _, *rest = (text for _, text in agent.captured(session))
        self.assertEqual(first, "Show the log.")
        self.assertEqual(rest, ["Welcome back.", "Water the figs.", "They are watered."])
        self.assertIn(f"{HOME}/.gemini/tmp/project/checkpoint-later.json", world.holders(PASSWORD))
        world.forget(*private, "--drop-reasoning")
        self.assertEqual(world.holders(PASSWORD), [])

        agent.ask("And the pears?", resume=session)
        self.assertIn("They are watered.", agent.model.turns()[-1].text)
        self.assertEqual(world.holders(PASSWORD), [])
