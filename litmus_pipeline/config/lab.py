"""`litmus.yaml`."""

from typing import Annotated, Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from litmus_pipeline.config.exports import Exports
from litmus_pipeline.config.fields import Settings, choices
from litmus_pipeline.config.look import Colour, NamedLicence
from litmus_pipeline.config.models import Member, Model, Route, check_name
from litmus_pipeline.config.operations import Alerts, Schedule
from litmus_pipeline.errors import BadSetting


class Submissions(Settings):
    link: str = Field(pattern=r"^(https?://|mailto:)\S+$")
    """Where readers send questions: a web or mailto address."""
    guidelines: str
    """What the lab accepts, in Markdown."""


class Profile(Settings):
    """The part of the lab's settings that is published."""

    title: str = "Litmus lab"
    """The name on every page."""
    about: str = ""
    """Who runs the lab and why, in Markdown. Its first paragraph opens the front page."""
    independence: str = ""
    """Who pays for the lab, and its ties to model makers, in Markdown."""
    disclaimer: str = "Replies are the output of third-party models. They are not the lab's views, and may be wrong."
    """Shown in every footer, in Markdown."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """The site's public address, for citations, and for the absolute links that some feed readers need."""
    submissions: Submissions | None = None
    """Adds a page that tells readers how to send questions."""
    publish_costs: bool = True
    """`false` keeps every cost and price out of the site, past ones too."""
    licence: NamedLicence | None = None
    """The terms on which readers may reuse the data and charts. A name such as `CC BY 4.0` is linked to its terms."""
    logo: str | None = None
    """A picture in `static/`, shown beside the title and as the site's icon."""
    accent: Colour = None
    """The colour of the masthead and links, such as `"#0b6e4f"`. It is shaded as far as reading needs."""
    css: str | None = None
    """A style sheet in `static/`, which every page loads last."""
    social_card: str | None = None
    """A PNG or JPEG in `static/` for previews of links, best at 1,200 by 630 pixels."""

    @model_serializer(mode="wrap")
    def _without_unset_look(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A lab that sets none of these keeps the fingerprint that its profile was logged with."""
        look = ("licence", "logo", "accent", "css", "social_card")
        return {name: value for name, value in serialize(self).items() if value is not None or name not in look}


class LabSettings(Profile):
    notes: str | None = None
    """A table of editor's notes, with the columns `text`, `by` and any of `study`, `question`, `model` and `reply`."""
    routes: dict[str, Route] = {}
    """Ways to reach models, by name."""
    models: dict[str, Model] = {}
    """Models, by the name that the site shows."""
    groups: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    """Lists of models, each with a name that a study's `models` or `judges` can give in their place."""
    max_usd_per_day: float | None = Field(default=None, ge=0)
    """The most that all studies together may spend in one UTC day."""
    max_usd_per_month: float | None = Field(default=None, ge=0)
    """The most that all studies together may spend in one calendar month, in UTC."""
    schedule: Schedule = Schedule()
    """When `litmus ui` runs the lab."""
    alerts: Alerts = Alerts()
    """Who is told of trouble."""
    exports: Exports = []
    """Where `litmus export` and the `export` job deliver each publish. This is never published."""
    timestamps: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """The address of an RFC 3161 authority, which dates each plan and publish. It is sent only the log's head."""

    @model_validator(mode="after")
    def _routes_exist(self) -> Self:
        for name, model in self.models.items():
            if model.route not in self.routes:
                message = f"unknown route {model.route!r}. {choices(model.route, self.routes)}"
                raise BadSetting(message, "models", name, "route")
            check_name(name)
        return self

    @model_validator(mode="after")
    def _boards_join_like_routes(self) -> Self:
        for name, route in self.routes.items():
            if route.board and route.api in ("claude-code", "simulated"):
                message = f"replies over `{route.api}` are not those of a plain API, and are ranked apart. Remove this."
                raise BadSetting(message, "routes", name, "board")
            if route.board in self.routes and self.routes[route.board].board != route.board:
                message = f"{route.board!r} names a route that is not on this board. Add it, or pick another name."
                raise BadSetting(message, "routes", name, "board")
        return self

    @model_validator(mode="after")
    def _groups_hold_models(self) -> Self:
        for group, names in self.groups.items():
            if group in self.models:
                raise BadSetting(f"{group!r} already names a model. Give the group another name.", "groups", group)
            for index, name in enumerate(names):
                if name not in self.models:
                    raise BadSetting(f"unknown model {name!r}. {choices(name, self.models)}", "groups", group, index)
        return self

    @model_validator(mode="after")
    def _predecessors_exist(self) -> Self:
        for name in self.models:
            line = [name]
            while (earlier := self.models[line[-1]].succeeds) is not None:
                if earlier not in self.models:
                    fix = f"Keep it listed, with `retired: true`. {choices(earlier, self.models.keys() - {line[-1]})}"
                    raise BadSetting(f"unknown model {earlier!r}. {fix}", "models", line[-1], "succeeds")
                if earlier in line:
                    message = f"{earlier!r} would succeed itself. Name the model that came before, or remove this."
                    raise BadSetting(message, "models", line[-1], "succeeds")
                line.append(earlier)
        return self

    def member(self, name: str) -> Member:
        model = self.models[name]
        route = self.routes[model.route]
        return Member.model_validate({**dict(model), "id": model.id or name, "api": route.api, "board": route.board})

    def profile(self) -> Profile:
        return Profile.model_validate(
            {name: getattr(self, name) for name in Profile.model_fields.keys() & self.model_fields_set}
        )
