"""Dates, which are held as seconds since 1970, and their time zones."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([Tt ]\d\d:\d\d.*)?)?")
_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def iso_date(text: str) -> datetime | None:
    """The moment that text such as "2021-03-01 14:00" stands for, or None for any other text."""
    match = _ISO_DATE.fullmatch(text)
    if match is None:
        return None
    try:
        return datetime.fromisoformat(text.upper() if match[1] else f"{text}-01")
    except ValueError:
        return None


def zone_name(zone: tzinfo | None, moment: datetime | None = None) -> str:
    """A zone as plain text: "Asia/Tokyo", "+09:00" or "UTC". No zone is the empty string."""
    if zone is None:
        return ""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name:
        return name
    clock = (moment or _EPOCH).replace(tzinfo=zone)
    offset = clock.strftime("%z")
    return f"{offset[:3]}:{offset[3:5]}" if clock.utcoffset() else "UTC"


def _zone(name: str) -> tzinfo | None:
    if name == "UTC":
        return UTC
    if name.startswith(("+", "-")):
        return datetime.strptime(name, "%z").tzinfo
    return ZoneInfo(name) if name else None


def seconds(moment: date | np.datetime64 | str, time_zone: str = "") -> float:
    """A date as seconds since 1970. One with no zone is read in `time_zone`, or else in UTC."""
    if isinstance(moment, str):
        moment = iso_date(moment) or moment
    if not isinstance(moment, datetime):
        moment = np.array(moment, "M8[us]").item()
    if not isinstance(moment, datetime):
        raise ValueError("a date must lie in the years 1 to 9999.")
    if time_zone and moment.tzinfo is None:
        moment = moment.replace(tzinfo=_zone(time_zone))
    epoch = _EPOCH if moment.tzinfo is None else _UTC_EPOCH
    return (moment - epoch) // _MICROSECOND / 1e6


def moment_at(number: float, time_zone: str = "") -> datetime:
    """The date that is this many seconds after 1970 began."""
    elapsed = timedelta(microseconds=round(number * 1e6))
    if time_zone:
        return (_UTC_EPOCH + elapsed).astimezone(_zone(time_zone))
    return _EPOCH + elapsed


def midnight_before(number: float, time_zone: str = "") -> float:
    """The start of the day that holds this moment."""
    return seconds(moment_at(number, time_zone).date(), time_zone)


def written_date(number: float, time_zone: str = "") -> str:
    """A date in as few fields as it needs. One in a zone ends in its offset from UTC."""
    if time_zone:
        moment = moment_at(number, time_zone)
        has_seconds = moment.second or moment.microsecond
        return moment.isoformat(" ", "auto" if has_seconds else "minutes")
    instant = np.datetime64(round(number * 1e6), "us")
    return str(np.datetime_as_string(instant, "auto")).replace("T", " ")
