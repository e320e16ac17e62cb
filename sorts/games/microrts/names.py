"""What the pinned engine holds. It is known without starting Java."""

from typing import Final

# As rules spell them. Their figures are read from the engine's table when a game starts.
TYPES: Final = ("resource", "base", "barracks", "worker", "light", "heavy", "ranged")

_RUSHES = ("WorkerRush", "LightRush", "HeavyRush", "RangedRush")
BOTS: Final = {
    "PassiveAI": "ai.PassiveAI",
    "RandomBiasedAI": "ai.RandomBiasedAI",
    **{name: f"ai.abstraction.{name}" for name in _RUSHES},
    **{f"PO{name}": f"ai.abstraction.partialobservability.PO{name}" for name in _RUSHES},
    "CoacAI": "ai.coac.CoacAI",
    "mayari": "mayariBot.mayari",
    "Rojo": "ai.competition.rojobot.Rojo",
    "NaiveMCTS": "ai.mcts.naivemcts.NaiveMCTS",
    "Tiamat": "ai.competition.tiamat.Tiamat",
    "MixedBot": "ai.JZ.MixedBot",
    "Izanagi": "ai.competition.IzanagiBot.Izanagi",
    "Droplet": "GNS.Droplet",
    "GuidedRojoA3N": "ai.competition.GRojoA3N.GuidedRojoA3N",
}
# These crash on a fogged state, so they are shown the whole one.
ALL_SEEING: Final = ("CoacAI", "mayari")

DEFAULT_MAP: Final = "16x16/basesWorkers16x16A.xml"
# The competition's open maps, with their lengths in ticks.
COMPETITION_MAPS: Final = {
    "8x8/basesWorkers8x8A.xml": 3000,
    "8x8/FourBasesWorkers8x8.xml": 3000,
    "NoWhereToRun9x8.xml": 4000,
    "16x16/basesWorkers16x16A.xml": 4000,
    "16x16/TwoBasesBarracks16x16.xml": 4000,
    "DoubleGame24x24.xml": 5000,
    "BWDistantResources32x32.xml": 6000,
    "BroodWar/(4)BloodBath.scmB.xml": 8000,
}
