"""A wholesaler's day in Yorkshire. The towns are real; the orders and costs are made up."""

from .data import Network

DEPOTS = [  # latitude, longitude, pallets a day, rent a day
    ("Leeds", 53.77, -1.52, 70, 420),
    ("York", 53.97, -1.14, 50, 260),
    ("Doncaster", 53.51, -1.09, 60, 240),
    ("Hull", 53.76, -0.36, 40, 190),
    ("Thirsk", 54.22, -1.33, 40, 150),
]
CUSTOMERS = [  # latitude, longitude, pallets
    ("Barnsley", 53.55, -1.48, 4),
    ("Beverley", 53.84, -0.43, 3),
    ("Bradford", 53.80, -1.76, 6),
    ("Bridlington", 54.08, -0.19, 2),
    ("Castleford", 53.72, -1.36, 3),
    ("Dewsbury", 53.69, -1.63, 3),
    ("Driffield", 54.01, -0.44, 2),
    ("Goole", 53.70, -0.87, 2),
    ("Halifax", 53.72, -1.86, 4),
    ("Harrogate", 53.99, -1.54, 5),
    ("Helmsley", 54.25, -1.06, 1),
    ("Hornsea", 53.91, -0.17, 1),
    ("Huddersfield", 53.65, -1.78, 5),
    ("Ilkley", 53.92, -1.82, 2),
    ("Keighley", 53.87, -1.91, 3),
    ("Malton", 54.14, -0.80, 2),
    ("Northallerton", 54.34, -1.43, 3),
    ("Pickering", 54.25, -0.78, 1),
    ("Pocklington", 53.93, -0.78, 2),
    ("Pontefract", 53.69, -1.31, 3),
    ("Richmond", 54.40, -1.74, 2),
    ("Ripon", 54.14, -1.52, 2),
    ("Rotherham", 53.43, -1.36, 4),
    ("Scarborough", 54.28, -0.40, 4),
    ("Selby", 53.78, -1.07, 3),
    ("Sheffield", 53.38, -1.47, 7),
    ("Skipton", 53.96, -2.02, 2),
    ("Wakefield", 53.68, -1.50, 5),
    ("Wetherby", 53.93, -1.39, 2),
    ("Whitby", 54.49, -0.61, 1),
]
RULES: dict[str, dict[str, object]] = {
    "Bradford": {"latest": "09:00"},
    "Harrogate": {"earliest": "09:00", "latest": "11:00"},
    "Helmsley": {"vehicles": ["Van"]},
    "Scarborough": {"earliest": "10:00", "latest": "14:00"},
    "Sheffield": {"latest": "10:00"},
    "Whitby": {"vehicles": ["Van"], "skip_cost": 60},
}


def template() -> Network:
    hours, crew = {"earliest": "06:00", "latest": "18:00"}, {"max_duration": 540}
    van = {"id": "Van", "capacity": 6, "fixed_cost": 40, "distance_cost": 0.3, "hourly_cost": 16}
    lorry = {"id": "Lorry", "capacity": 18, "fixed_cost": 95, "distance_cost": 0.6, "count": 5}
    return Network.from_dict(
        {
            "speed": 55,
            "road_factor": 1.25,
            "depots": [
                {"id": name, "latitude": north, "longitude": east, "capacity": most}
                | {"opening_cost": rent, **hours}
                for name, north, east, most, rent in DEPOTS
            ],
            "customers": [
                {"id": name, "latitude": north, "longitude": east, "demand": pallets}
                | {"service_time": 10 + 5 * pallets, **RULES.get(name, {})}
                for name, north, east, pallets in CUSTOMERS
            ],
            "vehicles": [van | crew, lorry | crew | {"hourly_cost": 21}],
        }
    )
