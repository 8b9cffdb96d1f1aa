"""The pydantic types that scenes and tool arguments are made of."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from subpoint.core.arguments import Declared
from subpoint.core.errors import InputError
from subpoint.core.refusals import explain
from subpoint.core.times import in_utc, parse_duration_s, parse_span, parse_time


class Validated(BaseModel):
    # Building validators on first use keeps them out of the page's start.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Frozen(Validated):
    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with changes.

        Unlike `model_copy`, it keeps no cached property.
        """
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return validated(type(self), fields | changes)


Model = TypeVar("Model", bound=Validated)


def validated(model: type[Model], content: Any, **context: Any) -> Model:
    """Validate content as a model, and turn any faults into an error that is fit to show."""
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _moment(value: Any, info: ValidationInfo) -> datetime:
    """Read a time for a model's field. It may count from the clock in the context."""
    try:
        if isinstance(value, datetime):
            return in_utc(value)
        return parse_time(str(value), (info.context or {}).get("clock"))
    except InputError as error:
        raise ValueError(str(error)) from None


def read_as_span(start: str, end: str) -> Any:
    """Make a model validator that reads two time fields together, as `parse_span` does."""

    def read(given: Any, info: ValidationInfo) -> Any:
        clock = (info.context or {}).get("clock")
        if clock and isinstance(given, dict) and given.get(start) and given.get(end):
            # Each field's own validator names what cannot be read.
            with suppress(InputError):
                since, until = parse_span(str(given[start]), str(given[end]), clock)
                return given | {start: since, end: until}
        return given

    return model_validator(mode="before")(staticmethod(read))


def _duration_in(unit_s: float) -> BeforeValidator:
    """Return a validator that reads a text such as "90 min" in units of this many seconds."""

    def read(value: Any) -> Any:
        if not isinstance(value, str) or not value.strip()[-1:].isalpha():
            return value
        try:
            return parse_duration_s(value) / unit_s
        except InputError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(read)


def _reference(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _references(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Moment = Annotated[datetime, BeforeValidator(_moment)]
"""A UTC time. Relative forms count from the `clock` in the validation context."""

Hours = Annotated[float, _duration_in(3600), Declared(label="Duration", unit="hours")]
Seconds = Annotated[float, _duration_in(1), Declared(unit="s")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Reference = Annotated[Name, BeforeValidator(_reference)]
"""An id or an unambiguous name."""

References = Annotated[tuple[Reference, ...], BeforeValidator(_references)]
GatewayName = Annotated[Reference, Declared(names="gateway")]
GatewayNames = Annotated[References, Declared(names="gateway")]
ProviderName = Annotated[Reference, Declared(names="provider")]
SatelliteName = Annotated[Reference, Declared(names="satellite")]
SatelliteNames = Annotated[References, Declared(names="satellite")]
"""A constellation's name stands for all of its satellites."""

_LATITUDE = Declared(label="Latitude", unit="°", synonyms="latitude, lat", axis="Latitude")
_LONGITUDE = Declared(
    label="Longitude", unit="°", synonyms="longitude, lon, long", axis="Longitude"
)
_HEIGHT = Declared(label="Height", unit="m", synonyms="height, altitude, above sea level")
_MASK = Declared(label="Mask", unit="°", synonyms="mask, minimum elevation, cutoff, above")
LatitudeDeg = Annotated[float, Field(ge=-90, le=90), _LATITUDE]
LongitudeDeg = Annotated[float, Field(ge=-180, le=360), _LONGITUDE]
HeightM = Annotated[float, Field(ge=-500, le=20_000), _HEIGHT]
MaskDeg = Annotated[float, Field(ge=-5, lt=90), _MASK]
