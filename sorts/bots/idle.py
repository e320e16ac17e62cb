"""An opponent that never acts, for trying things out."""

from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.view import Setting, View


class Idle:
    def __init__(self, setting: Setting, seed: int) -> None:
        pass

    def act(self, view: View) -> Table:
        return no_actions(len(view.objects))
