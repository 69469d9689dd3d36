from itertools import permutations

import numpy as np
import pytest
from tiny import SHARED, needs_shared, untrained

import rlgdm
from rlgdm import InputError, TourPlan, TravellingSalesman
from rlgdm.cli.bench import instances
from rlgdm.model.graph import NEIGHBOURS
from rlgdm.problems.compiled import seeded
from rlgdm.problems.simple.tour.edits import best_edits, edited
from rlgdm.problems.simple.tour.generate import generate
from rlgdm.problems.simple.tour.graphs import tour_graph
from rlgdm.problems.simple.tour.instance import Instance
from rlgdm.problems.simple.tour.kernels.search import anneal, search_from
from rlgdm.problems.simple.tour.kernels.tours import order_of
from rlgdm.problems.simple.tour.lessons import tour_lesson

HEAD = "NAME : four\nTYPE : TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : "
BOX = HEAD + "EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 3 0\n4 0 4\nEOF\n"
MATRIX = HEAD + "EXPLICIT\nEDGE_WEIGHT_FORMAT : {}\nEDGE_WEIGHT_SECTION\n{}\n"
TOUR = "TYPE : TOUR\nDIMENSION : 4\nTOUR_SECTION\n1 3\n2\n4\n-1\nEOF\n"
TSPLIB = SHARED / "data/simple/tsp"


def solve(problem, steps=5, controller="rule", threads=1, **options):
    return rlgdm.solve(problem, steps=steps, controller=controller, threads=threads, **options)


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "file").write_text(text)
        return tmp_path / "file"

    return saved


def random_table(size, seed):
    """Every other one is symmetric."""
    generator = np.random.default_rng(seed)
    cost = generator.integers(0, 50, (size, size)).astype(float)
    return cost + cost.T * (seed % 2), generator


def random_instance(size, seed):
    cost, generator = random_table(size, seed)
    return Instance([""] * size, cost, bool(seed % 2)), generator


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 9])
def test_the_search_agrees_with_brute_force(size, seed):
    cost, _ = random_table(size, seed)
    orders = np.array([(0, *rest) for rest in permutations(range(1, size))])
    least = cost[orders, np.roll(orders, -1, 1)].sum(1).min() * (size > 1)
    result = solve(TravellingSalesman.from_arrays(distances=cost))
    assert (result.cost, result.status) == (least, "optimal" if size < 8 else "feasible")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [8, 13, 60])
def test_the_kernel_keeps_true_lengths_wherever_it_is_cut_short(size, seed):
    instance, generator = random_instance(size, seed)
    order, rng = generator.permutation(size), seeded(generator)
    search = search_from(order, float(instance.length(order)))
    for work in generator.integers(1, 2000, 200).tolist():
        anneal(instance.atlas, search, order, 30, 20.0, work, rng)
        for tour in (search.current, search.kept, search.best):
            assert (tour.ring[tour.place] == np.arange(size)).all()
            assert tour.length[0] == instance.length(order_of(tour))
        assert search.best.length[0] <= search.current.length[0]


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_gains_what_it_says(seed):
    instance, generator = random_instance(12, seed)
    order = generator.permutation(12)
    for edit in best_edits(instance.atlas, order, order):
        after = edited(order, edit)
        assert sorted(after) == sorted(order)
        assert instance.length(order) - instance.length(after) == edit.gain


@pytest.mark.parametrize("rounding", ["none", "up", "nearest"])
@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "maximum", "tsplib-att", "tsplib-geo"]
)
def test_the_search_and_the_checker_measure_alike(metric, rounding):
    points = np.random.default_rng(0).uniform(-80, 80, (40, 2 if metric == "tsplib-geo" else 3))
    points[1] = points[0]
    problem = TravellingSalesman.from_arrays(points=points, metric=metric, rounding=rounding)
    instance = Instance.of(problem)
    assert (instance.atlas.cost == instance.atlas.cost.T).all()
    verdict = rlgdm.check(problem, TourPlan(tour=instance.cities))
    assert verdict.cost == pytest.approx(instance.length(np.arange(40)), rel=1e-12)


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("controller", ["rule", "learned", "bandit", "random"])
def test_every_controller_repeats_and_gives_a_plan(controller, preset):
    problem = rlgdm.example("tour", 70)
    one, other = (
        solve(problem, 6, controller, 2, model=untrained(), preset=preset) for _ in range(2)
    )
    assert one.feasible
    assert one.plan == other.plan


@pytest.mark.parametrize("preset", [None, "paper"])
def test_cities_in_one_place(preset):
    problem = TravellingSalesman.from_arrays(points=np.ones((12, 2)))
    assert solve(problem, 2, "learned", model=untrained(), preset=preset).cost == 0


def test_huge_lengths_forbid_legs():
    generator = np.random.default_rng(0)
    order, cost = generator.permutation(30), np.full((30, 30), 1e15)
    cost[np.arange(30), generator.integers(30, size=30)] = 0.3
    cost[order, np.roll(order, -1)] = 0.1
    assert solve(TravellingSalesman.from_arrays(distances=cost)).cost == pytest.approx(3)


def test_the_search_goes_on_from_a_faulty_start(tmp_path):
    problem = generate(40, np.random.default_rng(1))
    problem.write(tmp_path / "problem.json")
    assert rlgdm.read(tmp_path / "problem.json") == problem
    result = solve(problem)
    result.write(tmp_path / "plan.json")
    assert rlgdm.check(problem, tmp_path / "plan.json").cost == result.cost
    faulty = TourPlan(tour=result.plan.tour[:-1] + result.plan.tour[:1])
    assert solve(problem, steps=1, start=faulty, preset="paper").cost <= result.cost


def test_the_checker_names_each_fault(saved):
    problem = rlgdm.read(saved(BOX))
    verdict = rlgdm.check(problem, TourPlan(tour=["1", "2", "1", "3"]))
    assert verdict.violations == ["city 1 is visited 2 times", "city 4 is not visited"]
    with pytest.raises(InputError, match="no city z"):
        rlgdm.check(problem, TourPlan(tour=["z"]))


@pytest.mark.parametrize(
    ("weights", "point", "leg"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("CEIL_2D", "1 1", 2),
        ("MAN_2D", "1.4 2.4", 4),
        ("MAX_2D", "1.4 2.4", 2),
        ("ATT", "10 0", 4),
        ("GEO", "0 -1.30", 167),  # a degree and a half of the equator
        ("EUC_3D", "2 3 6", 7),
        ("MAN_3D", "2 3 6", 11),
        ("MAX_3D", "2 3 6", 6),
    ],
)
def test_weight_types(saved, weights, point, leg):
    origin = " 0" * len(point.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {weights}\nNODE_COORD_SECTION\n1{origin}\n2 {point}"
    assert solve(rlgdm.read(saved(text))).cost == 2 * leg


@pytest.mark.parametrize(
    ("layouts", "weights"),
    [
        ("FULL_MATRIX", "-1 1 2 3 1 -1 4 5 2 4 -1 6 3 5 6 -1"),
        ("UPPER_ROW LOWER_COL", "1 2 3\n4 5\n6"),
        ("LOWER_ROW UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_matrix_layouts(saved, layouts, weights):
    for layout in layouts.split():
        distances = rlgdm.read(saved(MATRIX.format(layout, weights))).distances
        assert distances == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_an_asymmetric_file_is_toured_the_cheap_way_round(saved):
    text = MATRIX.format("FULL_MATRIX", "0 9 9 1\n1 0 9 9\n9 1 0 9\n9 9 1 0")
    assert solve(rlgdm.read(saved(text.replace("TSP", "ATSP")))).plan.tour == list("1432")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOX.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "forces edges into the tour"),
        (BOX.replace("EOF", "EDGE_WEIGHT_SECTION\n1"), "needs the EDGE_WEIGHT_TYPE EXPLICIT"),
        (BOX.replace("TSP", "SOP"), "TYPE must be TSP or ATSP, not SOP"),
        (BOX.replace("EUC_2D", "XRAY1"), "line 4: EDGE_WEIGHT_TYPE must be"),
        (BOX.replace(": 4", ": 85900") + "?", "line 3: DIMENSION .* 1 to 5,000"),
        (MATRIX.replace(": 4", ": 2001"), "line 3: the DIMENSION of a matrix .* 1 to 2,000"),
        (BOX[:-10], "lacks node 4; is the file cut short"),
        (MATRIX.format("UPPER_ROW", "1 2 3"), "ends before edge weight 4"),
        (TOUR, "a plan, not a problem"),
        ('{"problem": "tour", "cities": [{"id": "a"}]}', "city a needs x and y"),
        ('{"problem": "tour", "cities": [{"id": "a"}], "distances": []}', "1 rows of 1"),
    ],
)
def test_a_problem_is_refused_by_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        rlgdm.read(saved(text))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("declared", ["TYPE : CVRP\n", ""])
def test_a_tour_is_told_from_a_vrp_with_or_without_a_type(saved, declared, end):
    def retyped(text):
        return saved(text.replace("\n", end))

    problem = rlgdm.read(retyped(BOX.replace("TYPE : TSP\n", declared.replace("CVRP", "TSP"))))
    assert rlgdm.check(problem, retyped(TOUR)).cost == 14
    loads = "CAPACITY : 9\nDEMAND_SECTION\n1 0\n2 1\n3 1\n4 1\nDEPOT_SECTION\n1\n-1"
    vrp = BOX.replace("TYPE : TSP\n", declared).replace("EOF", loads)
    assert rlgdm.read(retyped(vrp)).kind == "network"


def test_tour_files(saved):
    problem = rlgdm.read(saved(BOX))
    assert rlgdm.check(problem, saved(TOUR)).cost == 14
    for text, message in [
        (TOUR.replace(": 4", ": 5"), "a tour of 5 cities, not 4"),
        (TOUR.replace("1 3", "0 3"), "line 4: a city must be"),
        (TOUR.replace("EOF", "4 3 2 1 -1"), "line 8: a second tour"),
        (TOUR[:-10], "cut short"),
        (BOX, "TOUR_SECTION is missing"),
    ]:
        with pytest.raises(InputError, match=message):
            rlgdm.read_plan(saved(text), problem)


@pytest.mark.parametrize("size", [1, 2, 5, 48])
def test_the_graph_is_free_of_scale_and_ignores_the_diagonal(size):
    successor = np.minimum(np.arange(size) + 1, size - 1)
    for cost in (random_table(size, 0)[0], np.zeros((size, size))):
        graph = tour_graph(cost, successor)
        other = tour_graph(1e-3 * cost + 5 + np.eye(size), successor)
        assert graph.neighbours.shape == (size, NEIGHBOURS)
        for one, same in zip(graph, other, strict=True):
            assert np.isfinite(one).all()
            np.testing.assert_allclose(one, same, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_lesson_starts_solved_and_ends_in_noise(seed):
    (solved, *_, noisy), _, legs = tour_lesson(np.random.default_rng(seed), 3)
    assert (solved.neighbours == noisy.neighbours).all()
    assert (solved.edges[legs, 0] > 0).mean() > 0.6 > 0.3 > (noisy.edges[legs, 0] > 0).mean()


@needs_shared
def test_every_published_tour_costs_its_listed_value():
    for path, known in instances(TSPLIB, "*.tsp"):
        problem, tour = rlgdm.read(path), path.with_suffix(".opt.tour")
        if tour.exists():
            verdict = rlgdm.check(problem, tour)
            assert (verdict.cost, verdict.feasible) == (known, True), path.name


@needs_shared
@pytest.mark.parametrize("name", ["gr96", "si175", "a280"])
def test_the_search_comes_close_on_public_instances(name):
    [(path, known)] = instances(TSPLIB, f"{name}.tsp")
    assert known <= solve(rlgdm.read(path)).cost <= 1.003 * known
