"""Which state each object belongs to, and which objects nothing links to any more.

Each object has an anchor: one incoming link on a path from its state. Losing any other link costs nothing, and
losing an anchor puts in doubt only what hung from it, so the cost never depends on the size of memory.
"""

from typing import Final, final

from sorts.engine.records import Identifier, Wme

_RETRIES: Final = 2


@final
class Links:
    def __init__(self) -> None:
        self.unsettled = False
        self._loose: list[Identifier] = []
        self._doubted: list[Identifier] = []
        self._retries = 0
        self._offers: list[Wme] = []  # links that may raise their target's level

    def add(self, link: Wme, target: Identifier) -> None:
        if target.goal is not None:
            return
        link.linked = True
        first = target.incoming
        if first is not None:
            link.next_incoming = first
            first.previous_incoming = link
        target.incoming = link
        if target.anchor is not None:
            if link.id.level < target.level:
                self._offers.append(link)
                self.unsettled = True
        elif target.fresh and link.id.level == target.level and is_held(link.id):
            target.anchor = link
            target.fresh = False
        else:
            self.loosen(target)

    def remove(self, link: Wme) -> None:
        target = link.value
        assert isinstance(target, Identifier)
        link.linked = False
        before, after = link.previous_incoming, link.next_incoming
        if before is None:
            target.incoming = after
        else:
            before.next_incoming = after
        if after is not None:
            after.previous_incoming = before
        link.previous_incoming = link.next_incoming = None
        if target.anchor is link:
            target.anchor = None
            self.loosen(target)

    def loosen(self, id: Identifier) -> None:
        id.fresh = False
        if not id.loose:
            id.loose = True
            self._loose.append(id)
            self.unsettled = True

    def unsettled_objects(self) -> list[Identifier]:
        return self._loose + self._doubted

    def next_garbage(self) -> Identifier | None:
        """An object that must now be emptied, or None once every level is right."""
        while True:
            while self._loose:
                id = self._loose.pop()
                if id.incoming is None or not id.loose:
                    id.loose = False
                    return id
                if not _reanchor(id):
                    self._doubted.append(id)
            if not self._doubted and not self._offers:
                self.unsettled = False
                self._retries = 0
                return None
            if self._doubted and self._retries < _RETRIES:
                # What has settled since may vouch for them, as a list's new head does for the rest.
                self._retries += 1
                self._loose, self._doubted = self._doubted, self._loose
            else:
                self._resolve()

    def _resolve(self) -> None:
        """Finds the levels of the doubted objects and of all that hung from them. The rest is garbage."""
        region, offers = self._doubted, self._offers
        for id in region:
            for link in id.entries():
                target = link.value
                if isinstance(target, Identifier) and target.anchor is link:
                    target.anchor = None
                    region.append(target)
        for id in region:
            incoming = id.incoming
            while incoming is not None:
                offers.append(incoming)
                incoming = incoming.next_incoming
        while offers:
            link = offers.pop()
            target = link.value
            if not (link.linked and isinstance(target, Identifier) and is_held(link.id)):
                continue
            if target.anchor is None or link.id.level < target.level:
                target.anchor = link
                target.level = link.id.level
                offers.extend(target.entries())
        for id in region:
            id.loose = False
            if id.anchor is None:
                self._loose.append(id)
        region.clear()


def is_held(id: Identifier) -> bool:
    return id.anchor is not None or (id.goal is not None and id.goal.alive)


def _reanchor(id: Identifier) -> bool:
    """Tries the other links from its own level, which spares a walk through all that hangs under it."""
    found: Wme | None = None
    link = id.incoming
    while link is not None:
        if link.id.level < id.level:
            return False
        if found is None and link.id.level == id.level:
            source = link.id
            while source.anchor is not None:
                source = source.anchor.id
            if is_held(source):
                found = link
        link = link.next_incoming
    if found is None:
        return False
    id.anchor = found
    id.loose = False
    return True
