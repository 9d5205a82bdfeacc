"""The guard in each agent, against the table in docs/guard.md."""

import random
import re
import string
from pathlib import Path

from harness import AGENTS, PROJECT, AgentCase, Say, long_output

MANUAL = Path(__file__).parent.parent / "docs/guard.md"
READS = ("A command's output", "The file tool", "A failing command", "A long output")
RANDOM = random.Random(0)


def made_up(length):
    return "".join(RANDOM.choices(string.ascii_letters + string.digits, k=length))


def manual(agent):
    """The agent's column of the table, by row."""
    lines = MANUAL.read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:2] == "| "]
    titles = next(row for row in rows if row[0] == "The secret is in")
    (column,) = (at for at, title in enumerate(titles) if title.lower().startswith(agent.name))
    return {row[0]: row[column] for row in rows if len(row) == len(titles)}


def reached(agent, secret):
    places = {"model": agent.model.was_sent(secret), "disk": agent.world.holders(secret)}
    return ", ".join(place for place, has in places.items() if has) or "neither"


class Guard(AgentCase):
    agents = AGENTS

    def test_a_pasted_key_is_blocked_until_it_is_allowed(self, agent):
        blocked, allowed = (f"gh{'p'}_{made_up(36)}" for _ in range(2))
        agent.set_up("--guard")
        tui = agent.open()
        agent.send(tui, f"Push with {blocked} please", paste=True)
        tui.wait(r"\W+".join(map(re.escape, ["efface", "blocked", "this", "prompt"])))
        agent.clear_input(tui)
        agent.quit(tui)
        self.assertEqual(reached(agent, blocked), manual(agent)["A prompt"])

        session = agent.ask(f"Push with {allowed} please\nmem:allow")
        self.assertTrue(agent.model.was_sent(allowed))
        # A quick run of Copilot writes its transcript only after its last hook.
        agent.world.run("efface", "import", "--agents")
        self.assertIn("[masked:github-token]", agent.captured(session)[0][1])
        status = agent.world.json("guard", "status")
        self.assertEqual((status["prompts_blocked"], status["prompts_allowed"]), (1, 1))

    def test_a_watched_password_is_masked_in_what_tools_give(self, agent):
        world, model = agent.world, agent.model
        passwords = {row: f"{made_up(8)}#{made_up(8)}" for row in READS}
        for at, password in enumerate(passwords.values()):
            (PROJECT / f"{at}.conf").write_text(f"DB_PASSWORD='{password}'\nPORT=543{at}\n")
        agent.set_up("--guard")
        world.run("efface", "guard", "watch", *(f"{at}.conf" for at in range(len(READS))))
        (PROJECT / "fail.sh").write_text("cat 2.conf\nexit 3\n")
        (PROJECT / "long.sh").write_text(long_output("cat 3.conf"))
        calls = [
            agent.shell("cat 0.conf"),
            agent.read(PROJECT / "1.conf"),
            agent.shell("sh fail.sh"),
            agent.shell("sh long.sh"),
            agent.shell("echo 'DB_PASSWORD=[masked:watched]' > 0.conf"),
        ]
        agent.ask("Look around.", *([call] for call in calls), [Say("Done.")])

        self.assertIn("efface refused this call", model.news())
        self.assertIn(passwords[READS[0]], (PROJECT / "0.conf").read_text())
        for at in range(len(READS) - 1):
            self.assertIn(f"PORT=543{at}", model.turns()[-1].text, "the rest arrives")
        seen = {row: reached(agent, password) for row, password in passwords.items()}
        self.assertEqual(seen, {row: manual(agent)[row] for row in READS})
        unguarded = sum("model" in places for places in seen.values())
        self.assertEqual(world.json("guard", "status")["unguarded"], unguarded)

    def test_kept_out_words_stay_out_of_a_running_session(self, agent):
        words = f"heron {made_up(12)}"
        agent.set_up()
        tui = agent.open()
        agent.chat(tui, "Hello there.", [Say("Hello to you.")])
        agent.world.forget("--text", "--keep-out", secret=words)
        agent.chat(tui, f"The door opens to {words.upper()} at night.", [Say(f"So {words} it is.")])
        agent.wait_for_capture(" it is.")
        agent.quit(tui)
        (session,) = agent.sessions()
        self.assertEqual(
            [text for _, text in agent.captured(session)[2:]],
            ["The door opens to [masked:kept-out] at night.", "So [masked:kept-out] it is."],
        )
        holders = "\n".join(agent.world.holders(words))
        self.assertTrue(holders)
        self.assertNotIn("share/efface", holders)
