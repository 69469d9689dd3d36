import pytest
from tiny import SHARED, needs_shared

import rlgdm
from rlgdm import InputError

DATA = SHARED / "data"
PLAIN = "3 3\n0 3 1 2 2 2\n0 2 2 1 1 4\n1 4 2 3 0 5\n"  # as long as a 3 × 3 facility location
FLEXIBLE = "2 3 1.33\n2 2 1 5 3 4 1 2 7\n1 1 3 9\n"
SETUPS = FLEXIBLE + "0 1\n2 0\n" + "6 1\n2 0\n" + "0 1\n0 0\n"
TITLE = "Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound\n"
TAILLARD = TITLE + "3 3 84 39 12 11\nTimes\n3 2 2\n2 1 4\n4 3 5\nMachines\n1 2 3\n1 3 2\n2 3 1\n"
SIX_JOBS = "6 3\n" + "0 7 1 8 2 9\n" * 6


@pytest.fixture
def read(tmp_path):
    def read(text, format=None):
        (tmp_path / "problem").write_bytes(text.encode())
        return rlgdm.read(tmp_path / "problem", format)

    return read


def routes(shop):
    return {job.id: [operation.machines for operation in job.operations] for job in shop.jobs}


def test_a_job_shop(read):
    assert routes(read(PLAIN)) == {
        "J1": [{"M1": 3}, {"M2": 2}, {"M3": 2}],
        "J2": [{"M1": 2}, {"M3": 1}, {"M2": 4}],
        "J3": [{"M2": 4}, {"M3": 3}, {"M1": 5}],
    }


def test_a_flexible_job_shop(read):
    assert routes(read(FLEXIBLE)) == {"J1": [{"M1": 5, "M3": 4}, {"M2": 7}], "J2": [{"M3": 9}]}


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("3 3\n1 3 2 2 3 2\n1 2 3 1 2 4\n2 4 3 3 1 5\n", PLAIN),
        ("# 3 3\n" + PLAIN.replace("\n", " # 1 2\n"), PLAIN),
        (f" ++++\n instance toy\n ++++\n 3 jobs by Fisher (1963)\n{PLAIN} ++++\n", PLAIN),
        (PLAIN.replace("3 3", "3 3 1.0", 1), PLAIN),
        (TAILLARD, PLAIN),
        (TAILLARD.removeprefix(TITLE), PLAIN),
        (TAILLARD.replace("12 11", "99 98"), PLAIN),
        (FLEXIBLE.replace(" 1.33", ""), FLEXIBLE),
        (FLEXIBLE.replace("1.33", "1,33"), FLEXIBLE),
        ("2 3\n2 2 0 5 2 4 1 1 7\n1 1 2 9\n", FLEXIBLE),
    ],
)
def test_dialects_give_the_same_shop(read, text, same):
    assert read(text) == read(same)


@pytest.mark.parametrize("text", [PLAIN, FLEXIBLE, SETUPS, TAILLARD])
def test_line_ends_tabs_and_blank_lines_do_not_matter(read, text):
    assert read("\ufeff\r\n" + text.replace(" ", "\t").replace("\n", " \r\n\r\n")) == read(text)


def test_jobs_may_be_ragged_revisit_machines_and_take_any_time(read):
    assert routes(read("2 2\n0 7\n1 0 0 2.5 1 8")) == {
        "J1": [{"M1": 7}],
        "J2": [{"M2": 0}, {"M1": 2.5}, {"M2": 8}],
    }
    assert routes(read("2 1\n0 7\n0 8\n")) == {"J1": [{"M1": 7}], "J2": [{"M1": 8}]}


@pytest.mark.parametrize(
    ("text", "first"), [("1 4\n2 9 1 9\n", {"M3": 9}), ("1 4 1\n1 1 2 9\n", {"M2": 9})]
)
def test_the_base_is_the_usual_one_where_the_file_does_not_show_it(read, text, first):
    shop = read(text)
    assert routes(shop)["J1"][0] == first
    assert [machine.id for machine in shop.machines] == ["M1", "M2", "M3", "M4"]


def test_setups_skip_zeros_keep_the_diagonal_and_merge_machines(read):
    shop = read(SETUPS)
    assert [(row.previous, row.next, row.time, row.machines) for row in shop.setups] == [
        ("J1", "J2", 1, None),
        ("J2", "J1", 2, ["M1", "M2"]),
        ("J1", "J1", 6, ["M2"]),
    ]
    assert not any(machine.initial_family for machine in shop.machines)


def test_a_file_that_fits_both_readings_needs_its_format(read):
    text = "2 3\n1 1 2 3\n1 1 1 3\n"
    with pytest.raises(InputError, match="job-shop or flexible-job-shop; say which with --format"):
        read(text)
    assert routes(read(text, "job-shop"))["J1"] == [{"M2": 1}, {"M3": 3}]
    assert routes(read(text, "flexible-job-shop"))["J1"] == [{"M2": 3}]


def test_one_of_several_instances_must_be_chosen(read):
    text = TAILLARD.replace("4 3 5", "4 3 6") + TAILLARD
    assert read(text, "taillard:2") == read(PLAIN) != read(text, "Taillard:1")
    for format in (None, "taillard"):
        with pytest.raises(InputError, match=r"holds 2 instances; .* --format taillard:1 to"):
            read(text, format)
    for which in (0, 3):
        with pytest.raises(InputError, match=f"no instance {which}; the file holds 2"):
            read(text, f"taillard:{which}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("2 1 1 4", "2 1 4"), "line 3: job J2 has 5 numbers"),
        (PLAIN.replace("0 5", "0 NaN"), "line 4: job J3 step 3's duration must be a number"),
        (PLAIN.replace("0 5", "0 -5"), "line 4: job J3 step 3's duration must not be negative"),
        (PLAIN.replace("0 5", "7 5"), "line 4: job J3 step 3's machine 7 is not one of the 3"),
        (PLAIN.replace("0 5", "3 5"), "line 2 has machine 0 and line 4 has machine 3"),
        (PLAIN.replace("3 3", "3 1", 1), "line 2: job J1 step 3's machine 2 is not one of the 1"),
        (PLAIN.replace("3 3", "3 x", 1), "line 1: the number of machines must be a number"),
        (PLAIN.replace("3 3", "4 3", 1), "line 1 declares 4 jobs, but the file lists 3"),
        (PLAIN.replace("3 3", "2 3", 1), "line 4: more than the 2 jobs"),
        (PLAIN + "another\n" + PLAIN, "line 5: more than the 3 jobs"),
        (PLAIN.replace("3 3", "999999999 3", 1), "line 1: the number of jobs .* to 200,000"),
        (PLAIN.replace("3 3", "3 1e12", 1), "line 1: the number of machines .* to 2,000"),
        (SIX_JOBS[:-5], "line 7: the last job has 2 steps and the others 3"),
        (FLEXIBLE.replace(" 2 7", " 2"), "line 2: job J1 ends in step 2 of 2"),
        (FLEXIBLE.replace("3 9", "3 9 9"), "line 3: job J2 has more numbers than its 1 steps"),
        (FLEXIBLE.replace("1 1 3 9", "1 0 3 9"), "line 3: job J2 step 1's number of machines"),
        (FLEXIBLE.replace("1 1 3 9", "1e9 1 3 9"), "line 3: job J2's number of steps"),
        (FLEXIBLE.replace("3 4", "1 4"), "line 2: job J1 step 1 has two durations on machine 1"),
        (FLEXIBLE + "1 1 3 9\n", "line 4: more than the 2 jobs"),
        (SETUPS[:-4], "setup times from line 4 have 5 rows, not 2 for each of 3 machines"),
        (SETUPS + "0 0\n", "line 10: more than the setup times of 3 machines"),
        (SETUPS.replace("6 1", "6"), "line 6: a row of setup times must have 2 numbers"),
        (TAILLARD.replace("2 1 4", "2 1"), "line 5: job J2's row of Times must have 3 numbers"),
        (TAILLARD.replace("Machines\n", ""), "line 7: expected the heading 'Machines'"),
        (TAILLARD.replace("1 3 2", "1 3 3"), "line 9: job J2 must visit each machine once"),
        (TAILLARD[:-6], "ends before job J3's row of Machines"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"problem: .*{message}"):
        read(text)


@pytest.mark.parametrize("text", [SIX_JOBS, "6 3 1\n" + "2 1 1 7 1 3 8\n" * 6, TAILLARD])
def test_a_file_cut_short_anywhere_is_refused_or_still_whole(read, text):
    whole = read(text)
    for length in range(len(text)):
        try:
            shop = read(text[:length])
        except InputError:
            continue
        assert shop == whole


def test_a_shop_as_long_as_another_format_is_still_a_shop(read):
    assert read("5 3\n" + "0 7 1 8 2 9\n" * 5).kind == "shop"  # Prodhon's
    assert read("4 2 1\n" + "0 7 1 8\n" * 3 + "0 7\n").kind == "shop"  # a 4 × 4 assignment's


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "same"),
    [("fjsp*[mM]k01*", "shop/brandimarte/mk01.txt"), ("jsp*ft06*", "odd/jsp-plain.ft06.txt")],
)
def test_public_dialects_give_the_same_shop(pattern, same):
    shops = [rlgdm.read(path) for path in (DATA / "odd").glob(pattern)]
    assert len(shops) > 1
    assert all(shop == rlgdm.read(DATA / same) for shop in shops)


@needs_shared
def test_taillards_own_file_holds_his_first_ten():
    for which in range(1, 11):
        shop = rlgdm.read(DATA / "odd/tai015_15.txt", f"taillard:{which}")
        assert shop == rlgdm.read(DATA / f"shop/taillard/ta{which:02}.txt")


@needs_shared
@pytest.mark.parametrize(
    ("name", "jobs", "machines"),
    [
        ("jsp-ragged-reentrant.bel01.txt", 627, 52),
        ("jsp-demirkol-original-name.cscmax_20_15_1.txt", 20, 15),
        ("fjsp-from1-float-header.edata-ft06.txt", 6, 6),
    ],
)
def test_other_public_dialects(name, jobs, machines):
    shop = rlgdm.read(DATA / "odd" / name)
    assert (len(shop.jobs), len(shop.machines)) == (jobs, machines)
