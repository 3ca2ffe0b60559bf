"""Who may meet, write for and judge whom."""

from itertools import combinations
from random import Random

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.arena.study import PANEL, ArenaStudy


class Roster:
    """The models that can be asked. Lists are sorted, so the order in which a study names them changes no draw."""

    def __init__(self, study: ArenaStudy) -> None:
        self.study = study
        self.contestants = sorted(study.live(study.models))
        self.creators = study.live(study.creators or study.models)
        self.judges = sorted(study.live(study.judges or study.models))
        self.maker = {name: (member.maker or "").strip().casefold() for name, member in study.roster.items()}

    def opponents(self, a: str) -> list[str]:
        return [name for name in self.contestants if self.maker[name] != self.maker[a]]

    def creator(self, a: str, b: str) -> str | None:
        return next((name for name in self.creators if self.maker[name] not in (self.maker[a], self.maker[b])), None)

    def eligible_judges(self, a: str, b: str) -> list[str]:
        # A contestant reached over another route, under another name, would still be judging itself.
        members = self.study.roster
        playing = {(self.maker[name], members[name].id) for name in (a, b)}
        return [
            name
            for name in self.judges
            if members[name].tier != "lightweight" and (self.maker[name], members[name].id) not in playing
        ]

    def panel(self, a: str, b: str, random: Random) -> list[str]:
        """A judge of a contestant's maker sits only where the panel cannot be filled without one."""
        eligible = self.eligible_judges(a, b)
        random.shuffle(eligible)
        eligible.sort(key=lambda name: self.maker[name] in (self.maker[a], self.maker[b]))
        flagship = next(name for name in eligible if self.study.roster[name].tier == "flagship")
        by_maker = {self.maker[flagship]: flagship}
        for name in eligible:
            by_maker.setdefault(self.maker[name], name)
        return sorted(list(by_maker.values())[:PANEL])

    def check(self) -> None:
        """Refuse a roster in which any pairing that could be drawn would break a rule."""
        if not self.contestants:
            return
        self._check_members()
        if not self.opponents(self.contestants[0]):
            message = f"a match needs two makers, and {self.maker[self.contestants[0]]!r} is the only one here."
            raise BadSetting(f"{message} Add a model of another maker.", "models")
        for a, b in combinations(self.contestants, 2):
            if self.maker[a] != self.maker[b]:
                self._check_pairing(a, b)

    def _check_members(self) -> None:
        for keys, name in self.study.named_models():
            is_live = bool(self.study.live([name]))
            if keys[0] == "translator" and not is_live:
                raise BadSetting(
                    f"{name!r} is recorded or retired, so it cannot translate. Name a model that is asked.", *keys
                )
            if keys[0] != "translator" and is_live and not self.maker[name]:
                raise BadSetting(
                    f"{name!r} has no maker, and matches are drawn by maker. Set it in litmus.yaml.", *keys
                )

    def _check_pairing(self, a: str, b: str) -> None:
        match = f"a match of {a} against {b}"
        if not self.study.questions and self.creator(a, b) is None:
            message = f"{match} would have no creator of a third maker. Add one to `creators`, or bring `questions`."
            raise BadSetting(message, "creators" if self.study.creators else "models")
        eligible = self.eligible_judges(a, b)
        key = "judges" if self.study.judges else "models"
        if len({self.maker[name] for name in eligible}) < PANEL:
            left = ", ".join(f"{name} ({self.maker[name]})" for name in eligible) or "nobody"
            raise BadSetting(
                f"{match} needs {PANEL} judges of different makers, none of them playing or lightweight, "
                f"which leaves {left}. Add models of other makers to `judges`.",
                key,
            )
        if not any(self.study.roster[name].tier == "flagship" for name in eligible):
            raise BadSetting(f"{match} would have no flagship judge. Add a `tier: flagship` model to `judges`.", key)
