"""One player's eyes and hands, wired together."""

from typing import TYPE_CHECKING

from sorts.fsm.hands import Hands
from sorts.middleware.attachments import Attachments
from sorts.middleware.combat.coordinator import AttackCoordinator
from sorts.middleware.gifts import Gifts
from sorts.middleware.mining import MiningCoordinator
from sorts.middleware.orders import Orders
from sorts.middleware.settings import Settings
from sorts.middleware.tiles.combat import TileCombat
from sorts.middleware.tiles.mining import TileMining
from sorts.model.kernel import Table
from sorts.model.places import middle
from sorts.model.view import OWN, Setting, View
from sorts.navigation.tiles.walkers import TileWalkers
from sorts.perception import Perception
from sorts.perception.holdings import Holdings
from sorts.perception.vision import Vision
from sorts.strategy.strategist import Strategist

if TYPE_CHECKING:
    from sorts.spatial.atlas import Atlas


class Side:
    def __init__(
        self,
        setting: Setting,
        settings: Settings,
        keep_held: bool = False,
        attached: Attachments | None = None,
    ) -> None:
        self.attached = attached or Attachments()
        self.attached.vet(setting.types)
        self.setting = setting
        self.settings = settings
        self.vision = _first_vision(setting, settings)
        self.perception = Perception(setting, self.vision)
        self.holdings = Holdings(setting)
        self.hands = Hands(setting)
        self.orders = Orders(self.hands, self.perception, keep_held)
        self.mining, self.combat = self._coordinators()
        self.strategist: Strategist | None = None  # for an agent with a strategy tree or a knowledge file
        self.gifts = Gifts(self.hands)
        self.home: tuple[float, float] | None = None
        self.forecast_every = 0  # ticks between updates of the forecasts; 0 until the rules ask for them
        self._orders_seen = 0
        self._atlas: Atlas | None = None

    @property
    def atlas(self) -> "Atlas":
        """The regions and threats as they are now known. It costs nothing until it is asked for."""
        terrain, known = self.hands.view.terrain, self.perception.known
        if self._atlas is None:
            from sorts.spatial.atlas import Atlas

            self._atlas = Atlas(self.setting.types, self.setting.tile, terrain, known)
        elif self._atlas.known is not known:
            self._atlas.update(terrain, known)
        return self._atlas

    def feel(self, view: View) -> None:
        """Wake the behaviours with what has happened."""
        if self.home is None:
            self._settle(view)
        self.hands.begin(view)
        if self.gifts.waiting:
            self.gifts.save()
        if len(view.died):
            self.orders.mourn(view.died.tolist())

    def see(self, view: View) -> None:
        self.perception.see(view)
        self.holdings.see(view)
        if self.strategist:
            self.strategist.see(view)
        self._orders_seen = self.orders.version
        self.combat.begin()

    def look_again(self, vision_changed: bool) -> None:
        """Bring perception up to date with the commands just given."""
        if vision_changed or self._orders_seen != self.orders.version:
            self._orders_seen = self.orders.version
            self.perception.refresh()

    def act(self) -> Table:
        self.orders.update()
        self.mining.update()
        self.combat.position()
        actions = self.hands.finish()
        self.combat.fire()
        return actions

    def _coordinators(self) -> tuple[MiningCoordinator | TileMining, AttackCoordinator]:
        hands, walkers = self.hands, self.hands.walkers
        if isinstance(walkers, TileWalkers):
            return TileMining(hands, walkers.board), TileCombat(hands, self.perception, walkers)
        mining = MiningCoordinator(hands, learning=self.settings.mining_learning)
        return mining, AttackCoordinator(hands, self.perception)

    def _settle(self, view: View) -> None:
        own = view.objects[view.objects["side"] == OWN]
        self.home = middle(own) if len(own) else self.vision.center


def _first_vision(setting: Setting, settings: Settings) -> Vision:
    middle = (setting.width / 2, setting.height / 2)
    width = settings.view_width or setting.width
    return Vision(
        grouping_radius=settings.grouping_radius,
        owner_grouping=settings.owner_grouping,
        attended_groups=settings.attended_groups,
        focus=settings.focus or middle,
        center=settings.focus if settings.focus and settings.view_width else middle,
        view_width=width,
        view_height=width * setting.height / setting.width,
        viewfield_limits_attention=settings.viewfield_limits_attention,
        ordered_stay_attended=settings.ordered_stay_attended,
        neutrals=settings.neutrals,
        memory_ticks=settings.memory_ticks,
    )
