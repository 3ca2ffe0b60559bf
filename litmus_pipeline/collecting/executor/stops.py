"""The ways in which a route or one of its models is stopped, each with its cause and fix.

Trouble that may come from one study's settings stops only the asks that share them.
"""

from litmus_pipeline.collecting.executor.backlog import Backlog
from litmus_pipeline.collecting.executor.control import Control
from litmus_pipeline.collecting.executor.recorder import CallRecorder
from litmus_pipeline.config.models import Route
from litmus_pipeline.routes.base import Reading, RouteUnavailable


class RouteStops:
    def __init__(self, name: str, route: Route, control: Control, recorder: CallRecorder) -> None:
        self._name = name
        self._route = route
        self._control = control
        self._mask = recorder.mask

    def turned_away(self, backlog: Backlog, reading: Reading) -> None:
        if reading.verdict == "stop_route":
            key = f"the key in {self._route.key_env}" if self._route.key_env else "its login or key_env"
            self._stop(reading.cause, f"Check {key} and the account's credit, then run again.")
        elif reading.verdict == "stop_model":
            fix = "Check its id and settings in litmus.yaml, then run again."
            self._stop(reading.cause, fix, backlog, any_settings=True)
        else:
            self._stop(reading.cause, "Check the account, and the model's settings, then run again.", backlog)

    def unavailable(self, error: RouteUnavailable) -> None:
        cause = self._mask(str(error))
        self._control.stop(cause, f"Route {self._name!r} stopped: {cause}", route=self._name)

    def capped(self, backlog: Backlog, message: str) -> None:
        self._control.stop("a spending cap stopped the run", message, route=self._name, part=backlog.settings)

    def long_rate_limit(self, backlog: Backlog, wait_s: float) -> None:
        fix = f"Run again after that, or raise max_wait_s on route {self._name!r}."
        self._stop(f"the provider asks for a wait of {wait_s:,.0f} s", fix, backlog, any_settings=True)

    def outage(self, backlog: Backlog, reading: Reading) -> None:
        if reading.failure == "unreachable":
            fix = "Check the network, the route's base_url and that the server is running, then run again."
            self._stop(reading.cause, f"{fix} {self._to_wait_longer()}")
        elif reading.verdict == "wait":
            fix = f"Run again later, or lower requests_per_minute on route {self._name!r}."
            self._stop("it was still rate-limited after max_wait_s", fix, backlog, any_settings=True)
        else:
            self._stop(f"it is down: {reading.cause}", f"Run again once it is back. {self._to_wait_longer()}", backlog)

    def hung(self) -> None:
        fix = f"Check the route's base_url and its server, then run again. {self._to_wait_longer()}"
        self._stop("the server answers nothing, not even a plain GET", fix)

    def _to_wait_longer(self) -> str:
        return f"To wait longer than {self._route.outage_wait_s:g} s, raise outage_wait_s on route {self._name!r}."

    def _stop(self, cause: str, fix: str, backlog: Backlog | None = None, *, any_settings: bool = False) -> None:
        """Without a backlog, the whole route is stopped."""
        cause = self._mask(cause).rstrip(".")
        what = f"Model {backlog.model!r}" if backlog else f"Route {self._name!r}"
        part = "" if backlog is None else backlog.model if any_settings else backlog.settings
        self._control.stop(cause, f"{what} stopped: {cause}. {fix}", route=self._name, part=part)
