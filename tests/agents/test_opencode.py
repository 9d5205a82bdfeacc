"""What is particular to OpenCode: forks, blanked rows and snapshots."""

import re
import shutil

from harness import PASSWORD, PROJECT, AgentCase, OpenCode, Say, Think


class Rows(AgentCase):
    agents = (OpenCode,)

    def test_a_window_is_blanked_in_a_fork_too_and_snapshots_are_named(self, agent):
        world, model = agent.world, agent.model
        agent.configure(snapshots=True)
        agent.set_up()
        (PROJECT / "db.conf").write_text(PASSWORD)
        session = agent.ask("@save The pears are pruned in March.", [Say("Saved.")])
        self.assertIn("efface-", model.news(), "the model has the directive's report")
        agent.ask("Fetch the ladder.", [Say("Fetched.")], resume=session)
        replies = (
            [Think(PASSWORD), agent.shell(f"grep {PASSWORD} db.conf")],
            [Say(f"It is {PASSWORD}.")],
        )
        agent.ask(f"Off the record. Is it {PASSWORD}?", *replies, resume=session)
        fork = agent.ask("Back on the record.", [Say("Back.")], resume=session, flags=["--fork"])
        self.assertNotEqual(fork, session)
        self.assertEqual(world.run("efface", "export").count("Fetch the ladder."), 1)
        self.assertNotIn("share/efface", "\n".join(world.holders(PASSWORD)))

        world.forget("--session", session, "--private-only", "--agents")
        self.assertEqual([it for it in world.holders(PASSWORD) if "/snapshot/" not in it], [])
        verify = ("efface", "verify", "--json", "--text-file", "-", "--agents")
        world.run(*verify, stdin=PASSWORD, exits=1)
        preview = ("efface", "forget", "--json", "--dry-run", "--text-file", "-", "--agents")
        report = world.run(*preview, stdin=PASSWORD, exits=None)
        shutil.rmtree(re.search(r'delete (/[^"]+)', report)[1])
        world.run(*verify, stdin=PASSWORD)

        forgotten_at = len(model.requests)
        agent.ask("Where were we?", resume=fork)
        self.assertIn("Fetched.", model.turns()[-1].text)
        self.assertFalse(model.was_sent(PASSWORD, since=forgotten_at))
