"""The main story, from setup to a session that resumes without the forgotten password."""

from harness import AGENTS, PASSWORD, PROJECT, AgentCase, Claude, Say, Think, long_output

QUOTE = "send invoices on Mondays"
DECISION = "Invoices go out on Mondays"
# Long enough that the agents fold it away in the input box, and keep it apart on disk.
PASTE = "".join(f"{line:02} the worker has started and is idle\n" for line in range(40))


class Story(AgentCase):
    agents = AGENTS

    def test_a_password_is_forgotten_however_it_came(self, agent):
        world, model = agent.world, agent.model
        agent.set_up()
        self.record_decision(agent)
        earlier = set(agent.sessions())

        tui = agent.open()
        said = self.leak_password(agent, tui)
        self.assertIn(DECISION, model.turns()[-1].text, "the brief has the decision")
        agent.wait_for_copies(PASSWORD)
        agent.wait_for_capture(said[-1][1])
        agent.quit(tui)
        agent.wait_until_released()
        (session,) = set(agent.sessions()) - earlier
        captured = [(author, text.split()) for author, text in agent.captured(session)]
        self.assertEqual(captured, [(author, text.split()) for author, text in said])
        before = "\n".join(world.holders(PASSWORD))
        for place in (*agent.keeps(session), "share/efface"):
            self.assertIn(place, before)
        self.assertTrue(model.was_sent(PASSWORD))
        self.verify(agent, exits=1)

        world.forget("--text", "--agents", "--drop-reasoning", secret=PASSWORD)
        self.assertEqual(world.holders(PASSWORD), [])
        self.verify(agent, exits=0)

        forgotten_at = len(model.requests)
        tui = agent.open(resume=session)
        agent.chat(tui, "Where were we?", [Say("At the staging login.")])
        agent.quit(tui)
        for rest in ("typed", "pasted", "filed", "printed"):
            self.assertIn(f"{rest} login [forgotten]", model.turns()[-1].text)
        self.assertFalse(model.was_sent(PASSWORD, since=forgotten_at))
        self.assertEqual(world.holders(PASSWORD), [])
        self.assertIn(DECISION, world.run("efface", "brief"))
        self.assertIn(PASSWORD, (PROJECT / "db.conf").read_text(), "the project is left alone")
        if not isinstance(agent, Claude):
            self.assert_is_briefed(Claude(world))

    def assert_is_briefed(self, other):
        other.set_up()
        other.ask("What did we decide?")
        self.assertIn(DECISION, other.model.turns()[-1].text)

    def record_decision(self, agent):
        quote = [{"quote": QUOTE}]
        record = {"key": "invoice-day", "kind": "decision", "stance": "do", "text": DECISION}
        save = agent.tool("record_save", records=[record | {"evidence": quote, "adoption": quote}])
        agent.ask(f"From now on we {QUOTE}.", [save], [Say("Recorded.")])
        self.assertIn(DECISION, agent.world.run("efface", "brief"), agent.model.news())

    def leak_password(self, agent, tui):
        """Returns the author and the text of each message."""
        said = []

        def turn(how, prompt, *calls, paste=False):
            reply = [Think(f"It is {PASSWORD}."), Say(f"I see {PASSWORD} as it was {how}.")]
            agent.chat(tui, prompt, *([Think(), call] for call in calls), reply, paste=paste)
            self.assertIn(f"{how} login {PASSWORD}", agent.model.news())
            said.extend([("owner", prompt), ("assistant", reply[-1].text)])

        (PROJECT / "db.conf").write_text(f"port 5432\nfiled login {PASSWORD}\n")
        (PROJECT / "show.sh").write_text(long_output(f"echo printed login {PASSWORD}"))
        turn("typed", f"Try the typed login {PASSWORD} on staging.")
        turn("pasted", f"{PASTE}pasted login {PASSWORD}\n{PASTE}", paste=True)
        turn("filed", "Read the settings.", agent.read(PROJECT / "db.conf"))
        turn("printed", "Run the script.", agent.shell("sh show.sh"))
        return said

    def verify(self, agent, exits):
        command = ("efface", "verify", "--text-file", "-", "--agents")
        agent.world.run(*command, stdin=PASSWORD, exits=exits)
