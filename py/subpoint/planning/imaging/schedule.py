"""An imaging schedule that keeps every rule, and the local search that completes it.

The search inserts a target that is left out, ejects what is in its way, and puts the ejected back
wherever they still fit: an ejection chain of depth one (Glover, Discrete Applied Mathematics 65,
1996). It takes only moves that gain weight, and among those the one that changes least.
"""

from collections.abc import Iterable

import numpy as np

from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.imaging.conflicts import Conflicts
from subpoint.planning.imaging.resources import Overflow, Resources

_TRIES_FOR_A_TARGET = 8
_MOST_TRIES = 6_000
_NOTHING = 1e-9


class ImagingSchedule:
    def __init__(self, resources: Resources, conflicts: Conflicts, weights: Floats) -> None:
        self.resources, self.conflicts, self.weights = resources, conflicts, weights
        self.candidates = candidates = resources.rule.candidates
        self.is_chosen = np.zeros(len(candidates), bool)
        self.image_of = np.full(len(weights), -1, np.intp)
        """Each target's chosen candidate, or -1."""
        self.blockers = np.zeros(len(candidates), np.int32)
        """The number of chosen candidates that conflict with each one."""
        self.is_held = np.zeros(len(candidates), bool)
        """Whether a candidate is a committed image, which moves only to make room."""
        # A target's candidates are tried soonest window first, and in that, nearest to nadir.
        opens_ms = np.full(candidates.window.max(initial=0) + 1, np.iinfo(np.int64).max)
        np.minimum.at(opens_ms, candidates.window, candidates.start_ms)
        nearness = resources.rule.pointing.off_nadir_deg.round(2)
        self._by_target = np.lexsort((nearness, opens_ms[candidates.window], candidates.target))
        self._firsts = np.append(0, np.bincount(candidates.target, minlength=len(weights)).cumsum())
        self._log: list[int] = []
        agility = resources.rule.agility
        satellites = np.arange(len(agility.settle_s))
        self._rows_of = [*map(candidates.of_satellite, satellites.tolist())]
        self._half_turn_s = agility.slew_s(satellites, 180.0)
        self._longest_s = float((candidates.end_ms - candidates.start_ms).max(initial=0)) / 1000
        self._last_check: dict[int, tuple[Flags, int]] = {}
        """Each satellite's last sequence that was simulated, and how many changes it can bear."""

    @property
    def chosen(self) -> Indices:
        return np.flatnonzero(self.is_chosen)

    @property
    def weight(self) -> float:
        return float(np.append(0, self.weights[self.image_of >= 0]).cumsum()[-1])

    def options_of(self, target: int) -> Indices:
        return self._by_target[self._firsts[target] : self._firsts[target + 1]]

    def sequence(self, satellite: int) -> Indices:
        own = self._rows_of[satellite]
        return np.asarray(own.start + np.flatnonzero(self.is_chosen[own]))

    def _flip(self, candidate: int) -> None:
        """Choose a candidate, or drop it if it is chosen, and log the move for undoing."""
        is_added = self.is_chosen[candidate] = not self.is_chosen[candidate]
        self.image_of[self.candidates.target[candidate]] = candidate if is_added else -1
        self.blockers[self.conflicts.of(candidate)] += 1 if is_added else -1
        self._log.append(candidate)

    def _roll_back(self) -> None:
        """Undo every change in the log, the latest first."""
        for candidate in self._log[::-1]:
            self._flip(candidate)
        self._log.clear()

    def replace_by(self, wanted: Iterable[int]) -> None:
        """Take each of these candidates that fits, and then drop what the resources cannot bear."""
        for candidate in self.chosen.tolist():
            self._flip(candidate)
        for candidate in wanted:
            if (
                not self.blockers[candidate]
                and self.image_of[self.candidates.target[candidate]] < 0
            ):
                self._flip(candidate)
        for satellite in self.resources.by_satellite:
            self._relieve(satellite, -1)

    def overflow(self, satellite: int) -> Overflow | None:
        """Return a span in which a resource overflows. A satellite with much to spare has none."""
        if satellite not in self.resources.by_satellite:
            return None
        is_chosen = self.is_chosen[self._rows_of[satellite]]
        checked, safe_changes = self._last_check.get(satellite, (is_chosen, -1))
        if np.count_nonzero(is_chosen != checked) <= safe_changes:
            return None
        safe_changes = len(is_chosen)
        for resource, level in self.resources.loaded(satellite, self.sequence(satellite)):
            if (spare := (level.limits(resource.base) - level.levels).min()) < 0:
                return Overflow(resource, *level.overflows(resource.base)[0])
            # One image more or less adds at most itself and two slews.
            most = (
                resource.imaging_rate * self._longest_s
                + resource.slewing_rate * 2 * self._half_turn_s[satellite]
            )
            safe_changes = min(safe_changes, int(spare / (most * level.filling_factor + _NOTHING)))
        self._last_check[satellite] = is_chosen.copy(), safe_changes
        return None

    def _relieve(self, satellite: int, spared: int) -> list[int] | None:
        """Drop the images that give least for what they draw, until the resources bear the rest.

        Return those, or None if the spared image alone is too much.
        """
        dropped = []
        while overflow := self.overflow(satellite):
            sequence = self.sequence(satellite)
            start_s, end_s = self.resources.times_s(sequence)
            slew_s = self.resources.slews_s(satellite, sequence)
            is_cause = (end_s > overflow.start_s) & (start_s - slew_s < overflow.end_s)
            causes = np.flatnonzero(is_cause & (sequence != spared))
            if not len(causes):
                return None
            use = overflow.resource.use(end_s - start_s, slew_s) + _NOTHING
            worth = (self.weights[self.candidates.target[sequence]] / use).round(6)
            least = np.lexsort((-start_s[causes], self.is_held[sequence[causes]], worth[causes]))[0]
            dropped.append(int(sequence[causes[least]]))
            self._flip(dropped[-1])
        return dropped

    def _may_have_room(self, rows: Indices) -> Flags:
        """Rule out the candidates whose least draw is more than their satellite has left."""
        may_fit = np.ones(len(rows), bool)
        owners = self.candidates.satellite[rows]
        for satellite in np.unique(owners).tolist() if self.resources.by_satellite else ():
            own = np.flatnonzero(owners == satellite)
            start_s, end_s = self.resources.times_s(rows[own])
            for resource, level in self.resources.loaded(satellite, self.sequence(satellite)):
                room = level.room(resource.base, start_s, end_s)
                may_fit[own] &= resource.use(end_s - start_s, 0) <= room
        return may_fit

    def _place(self, options: Indices) -> bool:
        """Add the first of a target's candidates that fits as things stand."""
        free = options[self.blockers[options] == 0]
        if self.resources.by_satellite and len(free):
            # Within one window, the resources hardly depend on the start.
            free = free[np.sort(np.unique(self.candidates.window[free], return_index=True)[1])]
        for candidate in free[:_TRIES_FOR_A_TARGET].tolist():
            self._flip(candidate)
            if not self.overflow(int(self.candidates.satellite[candidate])):
                return True
            self._flip(candidate)
        return False

    async def fill(self, progress: Progress) -> None:
        """Add the targets that fit as things stand, the heaviest first."""
        is_open = np.zeros(len(self.candidates), bool)
        free = np.flatnonzero((self.blockers == 0) & (self.image_of[self.candidates.target] < 0))
        is_open[free[self._may_have_room(free)]] = True
        for done, target in enumerate(waiting := self._heaviest(np.flatnonzero(is_open))):
            options = self.options_of(target)
            options = options[is_open[options] & (self.blockers[options] == 0)]
            if len(options) and not self._place(options):
                # A resource has run short, so rule out the rest of what it cannot bear.
                for satellite in np.unique(self.candidates.satellite[options]).tolist():
                    own = self._rows_of[satellite]
                    rest = own.start + np.flatnonzero(is_open[own])
                    is_open[rest] = self._may_have_room(rest)
            await progress.advance(done / len(waiting))

    def _heaviest(self, rows: Indices) -> list[int]:
        targets = np.unique(self.candidates.target[rows])
        targets = targets[self.weights[targets] > 0]
        return list(targets[np.argsort(-self.weights[targets], kind="stable")].tolist())

    def _insert(self, candidate: int) -> tuple[float, int]:
        """Make room for a candidate. Return the weight gained, and minus the images changed."""
        near = self.conflicts.of(candidate)
        ejected = near[self.is_chosen[near]].tolist()
        for other in (*ejected, candidate):
            self._flip(other)
        dropped = self._relieve(int(self.candidates.satellite[candidate]), candidate)
        if dropped is None:
            return -np.inf, 0
        gain = float(self.weights[self.candidates.target[candidate]])
        for target in self._heaviest(np.array([*ejected, *dropped], np.intp)):
            if not self._place(self.options_of(target)):
                gain -= float(self.weights[target])
        return round(gain, 9), -len(ejected) - len(dropped)

    def _hopes(self) -> Floats:
        """Estimate, on the high side, what inserting each candidate of a waiting target gains."""
        target = self.candidates.target
        is_spare = np.flatnonzero((self.blockers == 0) & ~self.is_chosen)
        can_move = np.zeros(len(self.weights), bool)
        can_move[target[is_spare[self._may_have_room(is_spare)]]] = True
        at_stake = np.where(can_move, 0, self.weights)
        lost, lightest = np.zeros(len(target)), np.full(len(target), np.inf)
        for image in self.chosen.tolist():
            # One that can move still counts a little, so that fewer changes come first.
            lost[self.conflicts.of(image)] += at_stake[target[image]] + _NOTHING
        waiting = np.flatnonzero((self.image_of[target] < 0) & (self.blockers == 0))
        short = waiting[~self._may_have_room(waiting)]
        for satellite in np.unique(self.candidates.satellite[short]).tolist():
            stakes = at_stake[target[self.sequence(satellite)]]
            lightest[self._rows_of[satellite]] = stakes.min(initial=np.inf)
        lost[short] += lightest[short] + _NOTHING
        return np.where(self.image_of[target] < 0, self.weights[target] - lost, 0)

    async def improve(self, progress: Progress) -> None:
        """Insert waiting targets until no insertion gains weight, or the allowed work is done."""
        tries, has_gained = 0, True
        while has_gained and tries < _MOST_TRIES:
            await self.fill(progress.part(tries / _MOST_TRIES, tries / _MOST_TRIES))
            hopes, has_gained = self._hopes(), False
            for target in self._heaviest(np.flatnonzero(hopes > _NOTHING)):
                options = self.options_of(target)
                options = options[np.argsort(-hopes[options], kind="stable")]
                best, outcome = -1, (0.0, 1)
                for candidate in self._distinct(options[hopes[options] > _NOTHING]):
                    self._log.clear()
                    if (tried := self._insert(candidate)) > outcome:
                        best, outcome = candidate, tried
                    tries += len(self._log) // 2 + 1
                    self._roll_back()
                if best >= 0:
                    self._insert(best)
                    has_gained = True
                await progress.advance(min(tries / _MOST_TRIES, 1))
                if tries >= _MOST_TRIES:
                    break
        await self.fill(progress.part(1, 1))

    def _distinct(self, options: Indices) -> list[int]:
        """Return the first few candidates that differ in their window or in what they eject."""
        found: dict[tuple[int, bytes], int] = {}
        for candidate in options.tolist():
            near = self.conflicts.of(candidate)
            key = int(self.candidates.window[candidate]), near[self.is_chosen[near]].tobytes()
            found.setdefault(key, candidate)
            if len(found) == _TRIES_FOR_A_TARGET:
                break
        return list(found.values())

    async def bring_forward(self, progress: Progress) -> None:
        """Move each new image to its soonest free window, and there as near to nadir as fits."""
        for done, target in enumerate(moving := self._heaviest(self.chosen)):
            image, options = int(self.image_of[target]), self.options_of(target)
            better = options[: int(np.argmax(options == image))]
            if not self.is_held[image] and not self.blockers[better].all():
                self._log.clear()
                self._flip(image)
                if not self._place(better) or self.overflow(int(self.candidates.satellite[image])):
                    self._roll_back()
            await progress.advance(done / len(moving))
