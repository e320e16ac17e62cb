"""The task library, on the paper's story of an attack and a base that is being built up."""

from itertools import groupby

from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from tests.situations import scenario, thing

STORY = """
source lib/tasks.soar

sp {march*propose
   (state <s> ^superstate nil -^out.attack-move)
--> (<s> ^operator <o> +) (<o> ^name march ^urgency 2)}

sp {march*go
   (state <s> ^name march ^in.group <g>) (<g> ^side own ^kind soldier ^id <id>)
--> (<s> ^operator <o> +) (<o> ^name go ^send attack-move ^group <id> ^x 450 ^y 450 ^every 1000)}

# There is always more to do at home, so this task never yields.
sp {build-up*propose
   (state <s> ^superstate nil)
--> (<s> ^operator <o> +) (<o> ^name build-up ^urgency 1)}

sp {build-up*plan
   (state <s> ^name build-up)
--> (<s> ^operator <o> +) (<o> ^name plan ^send find-site ^type barracks ^x 60 ^y 60 ^every 0)}

sp {build-up*never-yield
   (state <s> ^name build-up ^operator <o> +) (<o> ^name yield)
--> (<s> ^operator <o> -)}

sp {battle*propose
   (state <s> ^superstate nil ^in.game.under-attack yes)
--> (<s> ^operator <o> +) (<o> ^name battle ^urgency 3 ^pause 1000)}

sp {battle*watch
   (state <s> ^name battle)
--> (<s> ^operator <o> +) (<o> ^name watch ^send look ^x 450 ^y 450)}
"""

STEPS = """
source lib/tasks.soar

sp {propose
   (state <s> ^superstate nil)
--> (<s> ^operator <a> + ^operator <b> +) (<a> ^name first ^urgency 1) (<b> ^name second ^urgency 1)}

sp {steps
   (state <s> ^task)
--> (<s> ^step 1 2 3)}

sp {step
   (state <s> ^task.name <task> ^step <n>)
--> (<s> ^operator <o> +) (<o> ^name (concat <task> <n>) ^rank <n> ^send reserve ^amount <n>)}
"""


def tasks_run(tmp_path, rules, ticks, *objects):
    """(tick, task) for each change of the running task."""
    (tmp_path / "agent.soar").write_text(rules)
    now, seen = [0], []

    def listen(kind, event):
        if kind == "tick":
            now[0] = event["tick"]
        elif kind == "decision" and event["stack"][0]["operator"]:
            seen.append((now[0], event["stack"][0]["operator_name"]))

    players = [load_player(str(tmp_path / "agent.soar")), load_player("bot:charge")]
    with Contest("full", scenario(*objects, stock=1000), players, 0, ticks, listener=listen) as contest:
        while not contest.world.over:
            contest.step()
    return [next(run) for _, run in groupby(seen, key=lambda entry: entry[1])]


BASES = thing("control-center", 0, 60, 60), thing("control-center", 1, 450, 380)


def test_the_agent_builds_while_its_troops_march_until_the_battle_preempts_that(tmp_path):
    troops = thing("marine", 0, 140, 140, count=4), thing("marine", 1, 470, 470)
    tasks = tasks_run(tmp_path, STORY, 200, *BASES, *troops)
    assert [name for _, name in tasks] == ["march", "build-up", "battle", "build-up"]
    assert tasks[1][0] <= 1 < 30 < tasks[2][0]


def test_tasks_of_equal_urgency_take_turns_only_when_one_has_to_wait(tmp_path):
    tasks = tasks_run(tmp_path, STEPS, 8, *BASES)
    assert [name for _, name in tasks] == ["first", "second"]
