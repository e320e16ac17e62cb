"""A bot with no rules and no middleware: each armed unit makes straight for the nearest enemy.

sorts play tanks --agent rules/examples/bot.py
"""

import numpy as np

from sorts.model.actions import ATTACK, MOVE, no_actions
from sorts.model.geometry import gap
from sorts.model.view import ENEMY, OWN


class Bot:
    def __init__(self, setting, seed):
        self.types = setting.types

    def act(self, view):
        actions = no_actions(len(view.objects))
        enemies = view.objects[view.objects["side"] == ENEMY]
        for unit, action in zip(view.objects, actions, strict=True):
            kind = self.types[unit["type"]]
            if unit["side"] == OWN and kind.armed and len(enemies):
                enemy = enemies[np.hypot(enemies["x"] - unit["x"], enemies["y"] - unit["y"]).argmin()]
                if gap(unit, enemy) <= kind.range:
                    action["kind"], action["target"] = ATTACK, enemy["id"]
                else:
                    action["kind"], action["x"], action["y"] = MOVE, enemy["x"], enemy["y"]
        return actions
