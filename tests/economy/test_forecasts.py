"""The forecasts against what then happens, and the rules that use them."""

import pytest

from sorts.engine.interface import INPUT_LINK
from sorts.files import RULES
from sorts.middleware.economy_percepts import EconomyPercepts
from sorts.strategy.forecast import MINUTE, NEVER
from tests.situations import Commander, scenario, thing, world

ENEMY = thing("control-center", 1, 720, 720)
LIBRARY = "source lib/gather-minerals.soar\nsource lib/bases.soar\n"


def base(workers, minerals=1000, x=200, y=200):
    places = [(0, -11), (0, 13), (20, 0), (20, 24), (20, -24), (41, 12), (41, -12), (8, 44)]
    patches = [thing("mineral", None, x + 75 + dx, y + dy, minerals=minerals) for dx, dy in places]
    return thing("control-center", 0, x, y), thing("worker", 0, x, y + 70, count=workers), *patches


def want(kind, rank, below, more=""):
    return f"""sp {{want*{kind} (state <s> ^superstate nil ^in.census <c>) (<c> ^type {kind} ^total < {below})
               --> (<s> ^want <w>) (<w> ^type {kind} ^rank {rank} {more})}}\n"""


class Accountant(Commander):
    """All workers mine. It stands in for the engine, to read the percepts."""

    def __init__(self, *objects, **keys):
        self.nodes, self.percepts = {}, None
        super().__init__(world(*objects, ENEMY, tiles=[48, 48], **keys), grouping_radius=500)
        self.percepts = EconomyPercepts(self, self.side)
        self.miners = self.send("mine", group=self.group("worker")).results["acting"]
        self.send("forecast", every=8)

    def _look(self):
        super()._look()
        if self.percepts:
            self.percepts.write()

    def add(self, parent, name):
        assert parent == INPUT_LINK
        node = max(self.nodes, default=0) + 1
        self.nodes[node] = {"percept": name}
        return node

    def write(self, node, names, values):
        self.nodes[node].update(zip(names, values, strict=True))

    def remove(self, node):
        del self.nodes[node]

    def shown(self, percept, **tests):
        return [
            dict(it) for it in self.nodes.values() if it["percept"] == percept and tests.items() <= it.items()
        ]


def test_income_and_the_wait_for_a_cost_come_true():
    player = Accountant(*base(8))
    player.run(320)
    income, wait = (
        player.shown("economy")[0]["income"],
        player.shown("budget", type="control-center")[0]["wait"],
    )
    stock, start = player.side.hands.view.minerals, player.world.tick
    while player.side.hands.view.minerals < 600:
        player.run(1)
    assert player.world.tick - start == pytest.approx(wait, abs=40)
    player.run(start + MINUTE - player.world.tick)
    assert player.side.hands.view.minerals - stock == pytest.approx(income, rel=0.15)


def test_patches_run_out_when_forecast():
    player = Accountant(*base(12, minerals=120))
    player.run(100)
    [home] = player.shown("base")
    assert (home["patches"], home["miners"]) == (8, 12)
    assert 45 < home["saturation"] < 70
    while len(player.all("mineral", 2)):
        player.run(10)
    assert player.world.tick - 100 == pytest.approx(home["lasts"], rel=0.3)
    player.run(320)
    assert player.shown("base")[0]["room"] == player.shown("economy")[0]["income"] == 0
    player.send("reserve", amount=960)
    player.run(1)
    assert player.shown("budget", type="tank")[0]["wait"] == NEVER


def test_demand_counts_only_producers_at_work_and_purchases_do_not_hide_income():
    player = Accountant(*base(10), thing("barracks", 0, 100, 100), thing("factory", 0, 100, 400), stock=200)
    player.send("train", group=player.group("barracks"), type="marine", count=20, patience=100)
    player.run(320)
    [economy] = player.shown("economy")
    assert (economy["outlay"], economy["demand"]) == (375 + 375 + 750, 375)
    assert economy["income"] == pytest.approx(10 * 0.15 * MINUTE, rel=0.2)
    player.send("build", group=player.miners, type="control-center", x=600, y=100, patience=500)
    player.send("forecast", every=1)
    player.run(8)
    assert player.shown("economy")[0]["owed"] == 600
    player.send("forecast", every=0)
    player.run(1)
    assert not player.nodes


def test_miners_spread_over_two_bases():
    player = Accountant(*base(32), *base(1, y=520)[:1], *base(1, y=520)[2:])
    player.run(500)
    assert min(it["miners"] for it in player.shown("base")) >= 10


def standing(game, kind):
    objects = game.world.everything()
    return objects[(objects["type"] == game.world.types.numbers[kind]) & (objects["owner"] == 0)]


def begun(game, kind, count=1, within=1200):
    while len(standing(game, kind)) < count:
        game.step()
        assert game.world.tick < within
    return game.world.tick


def test_a_builder_that_sets_out_early_begins_sooner_and_is_not_robbed(contest):
    situation = scenario(*base(10), ENEMY, tiles=[48, 48])
    wants = want("barracks", 1, 1, "^x 600 ^y 200 ^lead 90") + want("worker", 2, 99)
    plain = "source lib/gather-minerals.soar\nsource lib/production.soar\n"
    with contest(plain + wants, situation) as late, contest(LIBRARY + wants, situation) as early:
        assert begun(early, "barracks") < begun(late, "barracks") - 40
        assert len(standing(early, "worker")) == 10


@pytest.mark.parametrize("engine", ["native", "soar"])
def test_a_template_is_filled_in_order_under_fog(contest, engine):
    if engine == "soar":
        pytest.importorskip("soar_sml")
    rules = """#@base camp.toml
    sp {fill (state <s> ^superstate nil) --> (<s> ^fill <f>) (<f> ^template camp ^rank 1)}"""
    camp = '[templates.camp]\norder = ["barracks", "tower", "tower"]\ndefensive = ["tower"]'
    situation = scenario(*base(6), ENEMY, tiles=[48, 48], stock=2000, fog=True, ruleset="arms.toml")
    with contest(LIBRARY + rules, situation, engine, camp=camp) as game:
        assert begun(game, "barracks") < begun(game, "tower", 2)
        for _ in range(100):
            game.step()
        assert (len(standing(game, "barracks")), len(standing(game, "tower"))) == (1, 2)
        assert (standing(game, "tower")["x"] + standing(game, "tower")["y"] > 440).all()


def test_a_building_with_no_place_holds_up_nothing(contest):
    wants = want("control-center", 1, 2, "^at field") + want("worker", 2, 99)
    with contest(LIBRARY + wants, scenario(*base(4), ENEMY, tiles=[48, 48], stock=600)) as game:
        assert begun(game, "worker", 5) < 100


def test_a_new_base_is_founded_at_a_field_that_was_only_glimpsed(contest):
    field = thing("mineral", None, 200, 480, count=8)
    situation = scenario(
        *base(6), field, thing("marine", 0, 200, 400), ENEMY, tiles=[48, 48], stock=600, fog=True
    )
    with contest(LIBRARY + want("control-center", 1, 2, "^at field"), situation) as game:
        begun(game, "control-center", 2, within=200)
        assert standing(game, "control-center")["y"].max() > 370


def test_the_manuals_agent_fills_its_base_and_then_expands(contest):
    page = (RULES.parent / "docs" / "economy.md").read_text(encoding="utf-8")
    rules, templates = (page.split(f"```{language}\n")[1].split("```")[0] for language in ("soar", "toml"))
    field = thing("mineral", None, 200, 480, count=8)
    situation = scenario(*base(17), field, ENEMY, tiles=[48, 48], stock=300)
    with contest("#@base camp.toml\n" + rules, situation, camp=templates) as game:
        begun(game, "control-center", 2)
        assert 19 <= len(standing(game, "worker")) <= 24
