"""Turns longitude and latitude into metres east and north of an origin."""

import numpy as np

from offramp.state import Array

REACH_M = 250_000
"""Within this distance of the origin, lengths are right to 0.1%."""
Origin = tuple[float, float]


def on_earth(lon: Array, lat: Array) -> Array:
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def middle_of(lon: Array, lat: Array) -> Origin:
    """The median place, to 0.01 degrees. It is one of the values, also across the date line."""
    lon_deg, lat_deg = (np.quantile(axis, 0.5, method="lower") for axis in (lon, lat))
    return round(float(lon_deg), 2), round(float(lat_deg), 2)


def projected(lon: Array, lat: Array, origin: Origin) -> tuple[Array, Array]:
    """Transverse Mercator on WGS 84, true to scale at the origin. Infinite off the map."""
    from pyproj import Proj

    projection = Proj(proj="tmerc", lon_0=origin[0], lat_0=origin[1], k=1, ellps="WGS84")
    x_m, y_m = projection(lon, lat)
    return np.atleast_1d(x_m), np.atleast_1d(y_m)


def area_m(area: tuple[float, ...], origin: Origin) -> tuple[float, ...]:
    """West, south, east and north in degrees, as the rectangle through those sides' middles."""
    west, south, east, north = area
    lon, lat = (west + east) / 2, (south + north) / 2
    x_m, y_m = projected(
        np.array([west, lon, east, lon]), np.array([lat, south, lat, north]), origin
    )
    return float(x_m[0]), float(y_m[1]), float(x_m[2]), float(y_m[3])
