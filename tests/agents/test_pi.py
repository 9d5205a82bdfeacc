"""What efface's extension does in pi, beyond the main story."""

from harness import HOME, PASSWORD, PROJECT, AgentCase, Pi, Say, long_output, wait_for


class Extension(AgentCase):
    agents = (Pi,)

    def test_a_clone_adds_no_message_and_loses_a_forgotten_turn(self, agent):
        world = agent.world
        agent.set_up()
        tui = agent.open()
        agent.chat(tui, f"The login is {PASSWORD}.", [Say("I have the login.")])
        agent.send(tui, "/clone")
        tui.wait("Cloned")
        agent.chat(tui, "Carry on.", [Say("Carrying on here.")])
        agent.send(tui, "/debug")
        tui.wait("Debug log written")
        wait_for(lambda: len(agent.sessions()) == 2, "the clone to be captured")
        self.assertEqual([len(agent.captured(session)) for session in agent.sessions()], [2, 2])
        self.assertEqual(sum(".pi/agent" in file for file in world.holders(PASSWORD)), 3)

        shown = world.forget("s1", "--agents")
        self.assertIn("pi in the same project", shown)
        agent.quit(tui)
        self.assertEqual(world.holders(PASSWORD), [])

    def test_a_private_window_outlasts_new_and_can_be_blanked(self, agent):
        world = agent.world
        agent.set_up()
        (PROJECT / "show.sh").write_text(long_output(f"echo {PASSWORD}"))
        tui = agent.open()
        agent.chat(tui, "Good morning.", [Say("Morning to you.")])
        agent.chat(tui, "Off the record. Run it.", [agent.shell("sh show.sh")], [Say("It ran.")])
        self.assertIn("This session is off the record", agent.model.turns()[-1].text)
        (session,) = agent.sessions()
        agent.send(tui, "/new")
        tui.wait("as the one before it was")
        agent.chat(tui, "Still between us.", [Say("Between us it is.")])
        agent.quit(tui)
        self.assertEqual(agent.sessions(), [session])
        self.assertEqual(len(agent.captured(session)), 2)

        self.assertEqual(len(world.holders(PASSWORD)), 2)
        world.forget("--session", session, "--private-only", "--agents")
        self.assertEqual(world.holders(PASSWORD), [])
        agent.ask("Back on the record. Hello again.", resume=session)
        self.assertIn("Good morning.", agent.model.turns()[-1].text)

    def test_a_private_run_leaves_nothing(self, agent):
        agent.set_up()
        (PROJECT / "show.sh").write_text(long_output(f"echo {PASSWORD}"))
        tui = agent.open(under=("efface", "private", "run", "--"))
        agent.chat(tui, f"Try {PASSWORD}.", [agent.shell("sh show.sh")], [Say("I tried it.")])
        agent.quit(tui)
        self.assertEqual(agent.world.holders(PASSWORD), [])

    def test_a_directive_is_answered_and_a_forget_gives_the_command(self, agent):
        agent.set_up()
        agent.ask("We water the figs weekly.")
        agent.ask("mem: The figs are by the wall.")
        self.assertIn("by the wall", agent.world.run("efface", "search", "figs"))
        self.assertIn("efface-", agent.model.news())

        agent.ask("Drop that.", [agent.tool("forget_apply", sources=["s1"])], [Say("Run it.")])
        self.assertIn("efface forget s1", agent.model.news())
        self.assertIn("weekly", agent.world.run("efface", "read", "s1"))

    def test_the_brief_is_given_once_and_again_after_a_compaction(self, agent):
        world = agent.world
        agent.set_up()
        settings = '{"compaction": {"keepRecentTokens": 1}}'
        (HOME / ".pi/agent/settings.json").write_text(settings)
        save = agent.tool("remember", text=f"The staging login is {PASSWORD}", pin=True)
        agent.ask("Save the login.", [save], [Say("Saved.")])
        session = agent.ask("Good morning.")
        tui = agent.open(resume=session)
        agent.chat(tui, "Still there?", [Say("Here as ever.")])
        self.assertEqual(agent.model.turns()[-1].text.count(PASSWORD), 1)
        agent.send(tui, "/compact")
        tui.wait("Compacted from")
        agent.chat(tui, "And now?", [Say("Here even now.")])
        self.assertIn(PASSWORD, agent.model.news())
        agent.quit(tui)
        self.assertEqual(len(agent.captured(session)), 6)

        world.forget("r1", "--agents")
        self.assertEqual(world.holders(PASSWORD), [])
