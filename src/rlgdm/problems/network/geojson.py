"""A network's plan as GeoJSON, for a map in any GIS."""

from typing import Any

from rlgdm.errors import InputError
from rlgdm.files.documents import parse_document

from .check import trips_of
from .data import Network, Place
from .plan import NetworkPlan, Report

COLLECTION = "FeatureCollection"
ROUTE_KEYS = ("from", "stops", "vehicle", "period", "name")


def _position(place: Place) -> list[float]:
    if place.longitude is None or place.latitude is None:
        raise InputError(f"GeoJSON needs every place's latitude and longitude; {place.id} has none")
    return [place.longitude, place.latitude]


def _feature(shape: str, coordinates: list[Any], properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": shape, "coordinates": coordinates} if coordinates else None
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def geojson(network: Network, plan: NetworkPlan, report: Report | None) -> dict[str, Any]:
    positions = [_position(place) for place in network.places]
    trips = {trip.number: trip for trip in trips_of(network, plan)}
    loads = {load.route: load for load in report.routes} if report else {}
    features = []
    for number, route in enumerate(plan.routes, 1):
        about: dict[str, Any] = {"kind": "route", "route": number} | route.model_dump()
        line = []
        if trip := trips.get(number):
            line = [positions[row] for row in (trip.depot, *trip.stops, trip.depot)]
            about["echelon"] = network.tiers[trip.level].id
        if load := loads.get(number):
            about |= load.model_dump(include={"load", "filled", "distance", "cost"})
        features.append(_feature("LineString", line, about))
    used = {row for trip in trips.values() for row in (trip.depot, *trip.stops)}
    for row, depot in enumerate(network.depots):
        about = {"kind": "depot", "id": depot.id, "open": row in used or depot.must_be == "open"}
        about["echelon"] = network.tiers[network.level_of(depot)].id
        features.append(_feature("Point", positions[row], about))
    for row, customer in enumerate(network.customers, len(network.depots)):
        about = {"kind": "customer", "id": customer.id, "served": row in used}
        features.append(_feature("Point", positions[row], about))
    return {
        "type": COLLECTION,
        "problem": network.kind,
        "unserved": plan.unserved,
        "features": features,
    }


def parse_geojson(text: str, network: Network) -> NetworkPlan | None:
    """From its routes' properties. Their lines are only drawings."""
    if COLLECTION not in text or not text.lstrip().startswith("{"):
        return None
    document = parse_document(text)
    if document.get("type") != COLLECTION:
        return None
    try:
        described = [feature["properties"] for feature in document["features"]]
        routes = [each for each in described if each["kind"] == "route"]
    except LookupError, TypeError:
        raise InputError("not a plan: each feature needs the property kind") from None
    return NetworkPlan.from_dict(
        {
            "routes": [{key: each[key] for key in ROUTE_KEYS if key in each} for each in routes],
            "unserved": document.get("unserved", []),
        }
    )
