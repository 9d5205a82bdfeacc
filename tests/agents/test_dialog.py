"""The dialog of `forget_apply`, as each agent's TUI shows it in a window of 80 by 24."""

import json
import re

from harness import AGENTS, AgentCase, FormAgent, Say

DATE = "2026-03-01"


def note(number):
    return f"Shed{number:02}key"


class Dialog(AgentCase):
    agents = tuple(agent for agent in AGENTS if issubclass(agent, FormAgent))

    def test_one_source(self, agent):
        self.decline_then_confirm(agent, 1, self.assert_shows_number_and_first_ref)

    def test_forty_sources(self, agent):
        self.decline_then_confirm(agent, 40, self.assert_accounts_for_every_source)

    def assert_shows_number_and_first_ref(self, screen, count):
        self.assertIn(f"Type {count} to forget", screen)
        self.assertRegex(screen, rf"\b{count} sources?\b")
        self.assertRegex(screen, rf"\bs1\b.*{DATE}.*\bowner\b")
        self.assertNotIn("Shed", screen)

    def assert_accounts_for_every_source(self, screen, count):
        self.assert_shows_number_and_first_ref(screen, count)
        line = re.search(r".*\bs1\b.*", screen)[0]
        shown = len(re.findall(r"\bs\d+\b", line))
        self.assertIn(f" {count - shown} more", line)

    def decline_then_confirm(self, agent, count, assert_readable):
        world = agent.world
        agent.set_up()
        going, kept = range(1, count + 1), count + 1
        lines = [{"id": n, "text": f"It opens with {note(n)}.", "at": DATE} for n in (*going, kept)]
        world.run("efface", "import", "-", stdin="\n".join(map(json.dumps, lines)))
        call = agent.tool("forget_apply", sources=[f"s{n}" for n in going])
        tui = agent.open()

        def stored():
            return [n for n in (*going, kept) if world.holders(note(n))]

        def open_form(prompt, reply):
            agent.model.script([call], reply)
            agent.send(tui, prompt)
            assert_readable(agent.open_form(tui), count)

        declined = [Say("Nothing was removed.")]
        open_form("Forget those notes.", declined)
        agent.decline_form(tui)
        agent.finish_turn(tui, declined)
        self.assertIn("not_confirmed", agent.model.news())
        self.assertEqual(stored(), [*going, kept])

        erased = [Say("They are gone.")]
        open_form("Forget them after all.", erased)
        agent.submit_form(tui, str(count))
        agent.finish_turn(tui, erased)
        self.assertEqual(stored(), [kept])
