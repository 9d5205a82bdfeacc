"""What is stored of the files that the agents really write."""

from harness import PASSWORD, AgentCase, Call, Say
from harness.claude import Claude
from harness.codex import Codex


def texts(world):
    refs = [source["ref"] for source in world.json("list", "--sources")["sources"]]
    return [item["text"] for item in world.json("read", ",".join(refs))["items"]]


class Subagents(AgentCase):
    agents = (Codex,)

    def test_a_subagents_copy_of_a_turn_is_not_stored_again(self, agent):
        world = agent.world
        session = agent.ask("Count the crates.", [Say("There are twelve.")])
        task = {"task_name": "counter", "message": "Recount them"}
        agent.model.script([Say("Two are empty.")], when="Recount them")
        agent.ask(
            "Have it checked.",
            [Call("spawn_agent", task, "collaboration")],
            [Call("wait_agent", {}, "collaboration")],
            [Say("It was checked.")],
            resume=session,
        )
        self.assertGreater(world.json("import", "--agents")["unchanged"], 0)
        self.assertEqual(texts(world).count("There are twelve."), 1)

        world.forget("--session", session)
        self.assertEqual(world.json("import", "--agents")["added"], 0)
        self.assertEqual(world.json("list", "--sources")["sources"], [])


class Pastes(AgentCase):
    agents = (Claude,)

    def test_a_pasted_off_the_record_keeps_the_turn_out(self, agent):
        agent.set_up()
        tui = agent.open()
        agent.chat(tui, "Hello there.", [Say("Good morning.")])
        prompt = f"Off the record: it is {PASSWORD}\none\ntwo\nthree\nfour"
        agent.chat(tui, prompt, [Say("Not a word.")], paste=True)
        self.assertIn("pasted_content", agent.model.news())
        agent.quit(tui)
        agent.world.json("import", "--agents")
        self.assertEqual(texts(agent.world), ["Hello there.", "Good morning."])
