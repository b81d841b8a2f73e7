"""Real MPI programs under the tracer: what is recorded is what they did."""

import fnmatch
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
MORE_RANKS = {"persistent": 2, "probes": 2, "neighbours": 3, "windows": 2, "files": 2,
              "version_four": 2, "polls": 1, "mishaps": 2, "large_poll": 2}
GIVE, TAKE = 6, 7


@pytest.fixture(scope="module")
def recorded(tools, record, family, tmp_path_factory):
    known = {}

    def scenario(name):
        if name not in known:
            folder = tmp_path_factory.mktemp(name)
            program = tools.program("calls" if name in RANKS else "requests", family)
            # Open MPI's treematch hangs now and then in MPI_Dist_graph_create, also untraced.
            done = record([program, name], (RANKS | MORE_RANKS)[name], folder,
                          "--mca", "topo", "basic")
            assert done.stderr == ""
            known[name] = (*tools.dump(folder / "run"), tools.summary(folder / "run"))
        return known[name]

    return scenario


def calls_of(calls, rank):
    return [call for call in calls if call["rank"] == rank]


@pytest.mark.parametrize("name", RANKS | MORE_RANKS)
def test_everything_is_matched_and_nothing_arrives_early(recorded, name):
    _, messages, summary = recorded(name)
    assert summary["complete"] == "yes"
    for metric in ("unmatched_messages", "uncertain_messages", "ambiguous_messages",
                   "unmatched_collectives", "unrecorded_calls"):
        assert summary[metric] == "0"
    assert all(message["sent"] < message["received"] for message in messages)


def test_every_exported_function_is_recorded_or_left_out_on_purpose(tools, family):
    def exported(library):
        lines = run("nm", "-D", "--defined-only", library).stdout
        return set(re.findall(r" [TW] MPI_([A-Z]\w*[a-z]\w*)$", lines, re.MULTILINE))

    needs = run("ldd", tools.program("calls", family)).stdout
    theirs = exported(re.search(r"=> (\S+/libmpi(ch)?\.so\S*)", needs)[1])
    backend = tools.libtrace.parent / f"libtrace-{family}.so"
    wrapped = {"Init", "Init_thread", *re.findall(r" wrap_MPI_(\w+)", run("nm", backend).stdout)}
    patterns = re.sub("#.*", "", (ROOT / "tracer/left_out.txt").read_text()).split()
    left_out = {name for pattern in patterns for name in fnmatch.filter(theirs, pattern)}
    assert len(theirs) > 400 and wrapped <= exported(tools.libtrace)
    assert theirs - left_out == wrapped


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
    calls = [call for call in recorded("datatypes")[0] if call["transfers"]]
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


def test_persistent_requests_send_each_time_that_they_are_started(recorded):
    calls, messages, _ = recorded("persistent")
    assert sorted((m["tag"], m["bytes"]) for m in messages if m["receiver_row"] == 0) == [
        (3, 12), (3, 12), (2000, 8000), (2000, 8000), (2000, 8000)]
    own = calls_of(calls, 0)
    links = Counter((own[opening]["call"], call["call"])
                    for call in own for _, _, opening in call["completions"])
    assert links == {("MPI_Start", "MPI_Wait"): 3, ("MPI_Startall", "MPI_Waitall"): 3,
                     ("MPI_Startall", "MPI_Waitany"): 3, ("MPI_Start", "MPI_Test"): 1}


def test_every_failed_request_is_seen_to_end(recorded):
    own = calls_of(recorded("mishaps")[0], 0)
    assert [own[opening]["call"] for call in own if call["call"] == "MPI_Waitany"
            for _, _, opening in call["completions"]] == ["MPI_Irecv"] * 2


def test_a_matched_probe_claims_its_message(recorded):
    calls, messages, _ = recorded("probes")
    sends = [call["begin"] for call in calls if call["call"] == "MPI_Send"]
    ending = {call["end"]: call["call"] for call in calls_of(calls, 1)}
    assert [(m["sent"], m["bytes"], ending[m["received"]]) for m in messages][::2] == [
        (sends[0], 4, "MPI_Mrecv"), (sends[2], 12, "MPI_Recv")]
    assert (messages[1]["sent"], messages[1]["bytes"]) == (sends[1], 8)


def test_neighbourhood_and_non_blocking_collectives_keep_their_bytes(recorded):
    calls = calls_of(recorded("neighbours")[0], 0)
    assert [(call["call"], *call["collectives"][0][4:]) for call in calls[2:-2]] == [
        ("MPI_Neighbor_allgather", 4, 8), ("MPI_Neighbor_allgatherv", 12, 24),
        ("MPI_Neighbor_alltoall", 16, 16), ("MPI_Neighbor_alltoallw", 24, 24),
        ("MPI_Ineighbor_alltoallv", 24, 24), ("MPI_Iallreduce", 20, 20), ("MPI_Ibarrier", 0, 0)]
    assert [opening for _, _, opening in calls[-2]["completions"]] == [6, 7, 8]


def moves(calls):
    return [(call["call"], role, peer, size) for call in calls_of(calls, 0)
            for role, _, peer, _, size in call["transfers"] if size]


def test_one_sided_calls_keep_their_target_and_bytes(recorded):
    calls, _, summary = recorded("windows")
    assert moves(calls) == [
        ("MPI_Put", GIVE, 1, 8), ("MPI_Get", TAKE, 1, 12), ("MPI_Raccumulate", GIVE, 1, 16),
        ("MPI_Get_accumulate", TAKE, 1, 20),
        ("MPI_Fetch_and_op", GIVE, 1, 4), ("MPI_Fetch_and_op", TAKE, 1, 4)]
    assert summary["matched_collectives"] == "4"


def test_file_calls_keep_their_bytes_and_hide_mpis_own_calls(recorded):
    calls, _, summary = recorded("files")
    assert moves(calls) == [
        ("MPI_File_write_at_all", GIVE, NO_PEER, 400), ("MPI_File_iwrite_at", GIVE, NO_PEER, 8),
        ("MPI_File_read", TAKE, NO_PEER, 28), ("MPI_File_read_all", TAKE, NO_PEER, 36)]
    assert (summary["calls"], summary["matched_collectives"]) == ("20", "5")
    assert {outcome for call in calls for outcome, _, _ in call["completions"]} <= {COMPLETED}


def test_large_counts_partitions_and_persistent_collectives(recorded, family):
    if family == "openmpi":
        pytest.skip("Open MPI 4 has no MPI 4")
    calls, messages, _ = recorded("version_four")
    assert [(m["tag"], m["bytes"]) for m in messages if m["receiver_row"] == 1] == [
        (1, 4), (2, 8), (6, 24), (6, 24), (7, 4), (7, 8)]
    assert messages[-2]["sent"] > messages[-1]["sent"]
    assert [(call["call"], *call["collectives"][0][4:])
            for call in calls_of(calls, 1) if call["collectives"]] == [
        ("MPI_Allgatherv_c", 8, 12), ("MPI_Allreduce_init", 16, 16)]


@pytest.mark.alone
def test_the_poll_that_copies_a_large_message_counts_as_mpi(recorded):
    calls, (message,), _ = recorded("large_poll")
    copying_ns = sum(call["end"] - call["begin"] for call in calls if call["call"] == "MPI_Test")
    # No memory takes in 64 MB of new pages within two milliseconds.
    assert message["bytes"] == 64 << 20 and copying_ns > 2000000


def test_failed_polls_fold_and_keep_their_exact_count(tools, record, family, tmp_path):
    record([tools.program("requests", family), "polls"], 1, tmp_path)
    counts = {row["call"]: int(row["count"]) for row in tools.table(tmp_path / "run", "calls")}
    assert (counts["MPI_Test"], counts["MPI_Iprobe"]) == (1000000, 1000000)
    assert next(tmp_path.glob("run/*/*.tape")).stat().st_size < 20000
    summary = tools.summary(tmp_path / "run")
    assert int(summary["folded_polls"]) > 1990000

    cut = f"{float(summary['elapsed_s']) - float(summary['measured_s']) / 2:.9f}"
    halves = [tools.summary(tmp_path / "run", side, cut)["calls"] for side in ("--to", "--from")]
    assert sum(map(int, halves)) == int(summary["calls"])


def test_one_waits_completions_or_long_times_may_outgrow_a_block(tools, record, tmp_path):
    record([tools.program("calls"), "many_requests"], 1, tmp_path)
    summary = tools.summary(tmp_path / "run")
    assert (summary["calls"], summary["matched_messages"]) == ("200003", "50000")
    assert (summary["unmatched_messages"], summary["uncertain_messages"]) == ("0", "0")


@pytest.mark.alone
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
    assert tools.dump(tmp_path / "run")[0][2]["function"] == "datatypes"
    assert f"{program} has been rebuilt" in run(tools.merge, tmp_path / "never merged").stderr
    assert tools.dump(tmp_path / "never merged")[0][2]["function"] == ""
