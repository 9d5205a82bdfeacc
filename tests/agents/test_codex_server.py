"""Codex's TUI as it really runs: with a background server, and a log of each streamed piece."""

import sqlite3
from contextlib import closing

from harness import PASSWORD, PROJECT, AgentCase, Say
from harness.codex import Codex
from harness.waiting import wait_for
from harness.world import HOME

LOG = HOME / ".codex/logs_2.sqlite"
UNRELATED = "Pears are pruned in March."


def logged(rows):
    with closing(sqlite3.connect(f"file:{LOG}?mode=ro", uri=True)) as log:
        query = f"SELECT feedback_log_body FROM logs WHERE {rows} ORDER BY id"
        return [body or "" for (body,) in log.execute(query)]


def streamed():
    pieces = logged("target = 'codex_tui::markdown_stream'")
    return "".join(piece.removeprefix('push_delta: "')[:-1] for piece in pieces)


def echo_password(agent):
    """Leaves the TUI open, once it has logged a reply with the password and one without."""
    agent.set_up()
    tui = agent.open()
    agent.chat(tui, "When do we prune?", [Say(UNRELATED)])
    agent.chat(tui, "What is the login?", [Say(f"The login is {PASSWORD} as far as I know.")])
    wait_for(lambda: "as far as I know." in streamed(), "the log to be written")
    return tui


class CodexServer(AgentCase):
    agents = (Codex,)

    def test_a_sweep_finishes_while_the_server_runs(self, agent):
        world = agent.world
        agent.quit(echo_password(agent))
        verify = ("verify", "--agents", "--text-file", "-")
        self.assertIn(str(LOG), world.holders(PASSWORD))
        found = world.json(*verify, stdin=PASSWORD, exits=1)["found"]
        self.assertIn(str(LOG), [sighting["place"] for sighting in found])

        world.forget("--text", "--agents", secret=PASSWORD)
        self.assertTrue((HOME / ".codex/app-server-control/app-server-control.sock").is_socket())
        self.assertEqual(world.holders(PASSWORD), [])
        self.assertIn(UNRELATED, streamed())
        self.assertEqual(world.json(*verify, stdin=PASSWORD)["unreadable"], [])
        self.assertEqual(world.json("leaks", "--agents")["unreadable"], [])

        # The server unloads the thread and writes its last rows.
        world.run("codex", "app-server", "daemon", "stop")
        self.assertEqual(world.holders(PASSWORD), [])

        # The rest of that reply is still known by its swept text.
        world.forget("--all", "--project", str(PROJECT), "--agents")
        self.assertEqual(streamed(), "")

    def test_a_reply_goes_from_the_log_by_its_ref(self, agent):
        world = agent.world
        agent.quit(echo_password(agent))
        world.run("efface", "import", "--agents")
        (hit,) = world.json("search", "--sources", PASSWORD)["hits"]
        world.forget(hit["ref"], "--agents")
        self.assertEqual(streamed(), UNRELATED)
        self.assertEqual(world.holders(PASSWORD), [])

    def test_a_project_goes_from_the_log_with_its_path(self, agent):
        world = agent.world
        agent.quit(echo_password(agent))
        world.run("codex", "app-server", "daemon", "stop")
        mentions = f"instr(feedback_log_body, '{PROJECT}')"
        self.assertNotEqual(logged(mentions), [])
        world.forget("--all", "--project", str(PROJECT), "--agents")
        self.assertEqual((logged(mentions), streamed()), ([], ""))
        self.assertEqual(world.holders(PASSWORD), [])
