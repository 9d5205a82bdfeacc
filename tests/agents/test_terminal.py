"""The README's command in a window of 80 by 24, after an ordinary session in the TUI."""

from harness import PASSWORD, PROJECT, AgentCase, Codex, Say, Think

ROWS = 24
# The last words of the reply, which reach a log after all the others.
ENDING = "Quince8Walnut"
QUESTION = r"Type (\d+) to forget:\Z"


def leak_password(agent):
    agent.set_up()
    (PROJECT / "db.conf").write_text(f"login {PASSWORD}\n")
    tui = agent.open()
    agent.chat(
        tui,
        f"The staging login is {PASSWORD}, please check it.",
        [Think(), agent.read(PROJECT / "db.conf")],
        [Think(f"They said {PASSWORD}."), Say(f"The file has {PASSWORD} in it, {ENDING}")],
    )
    agent.wait_for_copies(ENDING)
    return tui


def forget_dropping_reasoning(world):
    """Returns the rows of the first preview, of the preview after `r`, and of the receipt."""
    terminal = world.terminal("efface", "forget", "--text", "--agents")
    terminal.enter_hidden(PASSWORD)
    terminal.wait(QUESTION)
    first = terminal.scrollback().splitlines()
    terminal.enter("r")
    number = terminal.wait(rf"(?s)to forget: r$.*{QUESTION}")[1]
    second = terminal.scrollback().splitlines()
    terminal.enter(number)
    terminal.wait_for_exit(0)
    return first, second[len(first) :], terminal.scrollback().splitlines()[len(second) :]


class Readme(AgentCase):
    def test_one_run_ends_clean_and_fits_the_window(self, agent):
        world = agent.world
        agent.quit(leak_password(agent))
        if isinstance(agent, Codex):
            self.assertTrue(agent.server_is_running())
        self.assertIn(".jsonl", "\n".join(world.holders(PASSWORD)))

        pages = forget_dropping_reasoning(world)
        self.assertEqual(world.holders(PASSWORD), [])
        for rows in pages:
            page = "\n".join(rows)
            self.assertLessEqual(len(rows), ROWS, page)
            self.assertNotIn(PASSWORD, page)
        self.assertIn("r drops it", "\n".join(pages[0]))
        self.assertNotIn("r drops it", "\n".join(pages[1]))
        self.assertRegex("\n".join(pages[2]).strip(), r"\AForgotten: ")


class OpenSession(AgentCase):
    def test_a_warning_stands_until_a_run_after_the_session_has_ended(self, agent):
        world = agent.world
        tui = leak_password(agent)
        *_, receipt = forget_dropping_reasoning(world)
        self.assertIn("still running", "\n".join(receipt))
        self.assertLessEqual(len(receipt), ROWS, "\n".join(receipt))
        self.assertFalse(world.json("doctor")["ok"])

        # The warning is needed: the session has the password in memory, and writes it again.
        forgotten_at = len(agent.model.requests)
        agent.chat(tui, "What was it?", [Think(PASSWORD), Say(f"It was {PASSWORD} all along.")])
        self.assertTrue(agent.model.was_sent(PASSWORD, since=forgotten_at))
        agent.quit(tui)
        agent.wait_until_released()
        self.assertIn(".jsonl", "\n".join(world.holders(PASSWORD)))

        forget_dropping_reasoning(world)
        self.assertEqual(world.holders(PASSWORD), [])
        self.assertTrue(world.json("doctor")["ok"], world.run("efface", "doctor"))
