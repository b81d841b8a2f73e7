"""Real MPI programs under the tracer: what is recorded is what they did."""

import re
import shutil
from collections import Counter

import pytest
from conftest import ROOT, run

SEND, RECEIVE, PROBE, FOUND = range(4)
COMPLETED, CANCELLED, FREED = range(3)
ANY, NO_PEER = -1, -2
WORLD = 1
RANKS = {"blocking": 2, "nonblocking": 2, "collectives": 3, "communicators": 4, "datatypes": 1,
         "threads": 2}


@pytest.fixture(scope="module")
def recorded(tools, record, tmp_path_factory):
    known = {}

    def scenario(name):
        if name not in known:
            folder = tmp_path_factory.mktemp(name)
            # Open MPI's treematch hangs now and then in MPI_Dist_graph_create, also untraced.
            done = record([tools.program("calls"), name], RANKS[name], folder,
                          "--mca", "topo", "basic")
            assert done.stderr == ""
            known[name] = (*tools.dump(folder / "run"), tools.summary(folder / "run"))
        return known[name]

    return scenario


def calls_of(calls, rank):
    return [call for call in calls if call["rank"] == rank]


@pytest.mark.parametrize("name", RANKS)
def test_everything_is_matched_and_nothing_arrives_early(recorded, name):
    _, messages, summary = recorded(name)
    assert summary["complete"] == "yes"
    for metric in ("unmatched_messages", "uncertain_messages", "unmatched_collectives"):
        assert summary[metric] == "0"
    assert all(message["sent"] < message["received"] for message in messages)


def test_the_scenarios_make_every_described_call(recorded):
    text = (ROOT / "tracer/mpi_calls.txt").read_text()
    described = set(re.findall(r"^\w+ (MPI_\w+)\(", text, re.MULTILINE))
    made = {call["call"] for name in RANKS for call in recorded(name)[0]}
    assert described - made == {"MPI_Abort"}


def test_blocking_calls_keep_what_was_offered_and_what_came(recorded):
    calls, messages, _ = recorded("blocking")
    transfers = [(call["call"], call["transfers"]) for call in calls_of(calls, 1)]
    assert transfers[1:4] == [
        ("MPI_Recv", [[RECEIVE, WORLD, ANY, ANY, 400]]),
        ("MPI_Probe", [[PROBE, WORLD, ANY, 2, 0], [FOUND, WORLD, 0, 2, 8]]),
        ("MPI_Recv", [[RECEIVE, WORLD, 0, 2, 400]]),
    ]
    assert ("MPI_Sendrecv", [[SEND, WORLD, 0, 5, 20], [RECEIVE, WORLD, ANY, 5, 200]]) in transfers
    assert [(m["sender_row"], m["tag"], m["bytes"]) for m in messages] == [
        (1, 5, 20), (1, 6, 24), *((0, tag, 4 * tag) for tag in range(1, 7))]


def test_a_call_site_has_its_function_file_and_line(recorded):
    source = ROOT / "tests/programs/calls.c"
    lines = source.read_text().splitlines()
    line = 1 + next(at for at, text in enumerate(lines) if "the first send" in text)
    init, send = calls_of(recorded("blocking")[0], 0)[:2]
    assert (send["function"], send["file"], send["line"]) == ("blocking", str(source), line)
    assert (init["call"], init["function"]) == ("MPI_Init", "run_scenario")


def test_each_request_is_linked_to_the_call_that_ends_it(recorded):
    calls, messages, _ = recorded("nonblocking")
    own = calls_of(calls, 0)
    endings = Counter(
        (call["call"], outcome, own[opening]["call"], own[opening]["transfers"][0][3])
        for call in own for outcome, _, opening in call["completions"]
    )
    ways = ["Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany", "Testsome"]
    for tag, way in enumerate(ways, 1):
        assert endings[f"MPI_{way}", COMPLETED, "MPI_Irecv", ANY] == 1
        assert endings[f"MPI_{way}", COMPLETED, "MPI_Issend", tag] == 1
    assert endings["MPI_Wait", CANCELLED, "MPI_Irecv", 99] == 1
    assert endings["MPI_Request_free", FREED, "MPI_Isend", 4000] == 1
    assert [(m["tag"], m["bytes"]) for m in messages if m["receiver_row"] == 0] == [
        (tag, 4 * tag) for tag in [*range(1, 9), 20, 21, 4000]]


def test_collectives_keep_root_operation_and_bytes(recorded):
    none, maximum, minimum, add, product, bxor = 0, 2, 3, 4, 5, 11
    expected = {  # root, operation, then bytes given and got on ranks 0, 1 and 2
        "Barrier": (NO_PEER, none, (0, 0), (0, 0), (0, 0)),
        "Bcast": (1, none, (0, 8), (8, 0), (0, 8)),
        "Reduce": (1, maximum, (8, 0), (8, 8), (8, 0)),
        "Allreduce": (NO_PEER, add, (8, 8), (8, 8), (8, 8)),
        "Scan": (NO_PEER, product, (8, 8), (8, 8), (8, 8)),
        "Exscan": (NO_PEER, bxor, (8, 0), (8, 8), (8, 8)),
        "Reduce_scatter": (NO_PEER, minimum, (24, 4), (24, 8), (24, 12)),
        "Reduce_scatter_block": (NO_PEER, add, (24, 8), (24, 8), (24, 8)),
        "Gather": (1, none, (8, 0), (8, 24), (8, 0)),
        "Gatherv": (1, none, (4, 0), (8, 24), (12, 0)),
        "Scatter": (1, none, (0, 8), (24, 8), (0, 8)),
        "Scatterv": (1, none, (0, 4), (24, 8), (0, 12)),
        "Allgather": (NO_PEER, none, (8, 24), (8, 24), (8, 24)),
        "Allgatherv": (NO_PEER, none, (4, 24), (8, 24), (12, 24)),
        "Alltoall": (NO_PEER, none, (24, 24), (24, 24), (24, 24)),
        "Alltoallv": (NO_PEER, none, (24, 12), (24, 24), (24, 36)),
        "Alltoallw": (NO_PEER, none, (24, 12), (24, 24), (24, 36)),
    }
    for rank in range(3):
        found = calls_of(recorded("collectives")[0], rank)[1:-1]
        assert [(call["call"], call["collectives"]) for call in found] == [
            (f"MPI_{name}", [[WORLD, ordinal, row[0], row[1], *row[2 + rank]]])
            for ordinal, (name, row) in enumerate(expected.items())
        ]


def test_peers_on_every_kind_of_communicator_are_world_ranks(recorded):
    calls, messages, _ = recorded("communicators")
    exchanges = [call for call in calls if call["call"] == "MPI_Sendrecv"]
    assert len(messages) == len(exchanges) == 75
    for message in messages:
        assert message["tag"] == message["receiver_row"]
        assert message["bytes"] == 4 * (message["sender_row"] + 1)
    for rank in range(4):
        used = [call["transfers"][0][1] for call in calls_of(exchanges, rank)]
        assert len(set(used)) == len(used)


def test_a_reused_datatype_handle_has_its_new_size(recorded):
    calls = recorded("datatypes")[0][1:-1]
    assert [call["transfers"][0][4] for call in calls] == [8, 16, 24]


def test_threads_share_few_rows_and_each_others_requests(recorded):
    calls, messages, _ = recorded("threads")
    assert len(messages) == 2 * 10 * 3 * 501
    assert 1 < len({call["thread"] for call in calls}) <= 4
    handed_over = [call for call in calls
                   if call["completions"] and call["completions"][0][1] != call["thread"]]
    assert len(handed_over) == 2 * 10 * 3
    # The time between two threads of one row is not taken for computing.
    rows = {(call["rank"], call["thread"]) for call in calls if call["thread"]}
    assert sum(call["call"] == "Not recorded" for call in calls) == 2 * 10 * 3 - len(rows)


def test_one_wait_may_complete_more_than_a_block_holds(tools, record, tmp_path):
    record([tools.program("calls"), "many_requests"], 1, tmp_path)
    summary = tools.summary(tmp_path / "run")
    assert (summary["calls"], summary["matched_messages"]) == ("100003", "50000")
    assert (summary["unmatched_messages"], summary["uncertain_messages"]) == ("0", "0")


def test_times_agree_with_the_programs_own_clock(tools, record, tmp_path):
    own_s = float(record([tools.program("calls"), "timed"], 2, tmp_path).stdout)
    calls, _ = tools.dump(tmp_path / "run")
    _, barrier, reduction, finalize = calls_of(calls, 0)
    # The program read its clock between these calls.
    assert reduction["end"] - reduction["begin"] - 1000 <= own_s * 1e9
    assert finalize["begin"] - barrier["end"] + 1000 >= own_s * 1e9


def test_private_plug_ins_are_recorded_and_told_apart(tools, record, tmp_path):
    steps = [("keep", "start"), ("one", "one"), ("two", "two"), ("keep", "finish")]
    words = [word for name, step in steps for word in (tools.program(f"lib{name}.so"), step)]
    assert record([tools.program("host"), *words], 2, tmp_path).stderr == ""
    calls = calls_of(tools.dump(tmp_path / "run")[0], 0)
    assert [call["function"] for call in calls[1:-1]] == ["one", "two"]


def test_names_outlive_the_timeline_and_the_binary(tools, record, tmp_path):
    program = shutil.copy(tools.program("calls"), tmp_path / "my program")
    record([program, "datatypes"], 1, tmp_path)
    shutil.copytree(tmp_path / "run", tmp_path / "never merged")
    run(tools.merge, tmp_path / "run")
    shutil.copy(tools.program("hazards"), program)

    assert "warning" not in run(tools.merge, tmp_path / "run").stderr
    assert tools.dump(tmp_path / "run")[0][1]["function"] == "datatypes"
    assert f"{program} has been rebuilt" in run(tools.merge, tmp_path / "never merged").stderr
    assert tools.dump(tmp_path / "never merged")[0][1]["function"] == ""
