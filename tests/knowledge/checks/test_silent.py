"""Failures that leave no error in the log."""

import pytest

from tests.support.world import answer, app, crashing, event, running, said, service, waiting


@pytest.mark.parametrize(
    ("script", "log", "status", "cause"),
    [
        ("curl -s https://files.example.com/a", "", 6, "dns"),
        ("curl -s https://files.example.com/a", "", 60, "tls"),
        ("curl -s https://files.example.com/a", "", 1, "unknown"),
        ("for i in 1 2; do nc -z db.example.com 5432 && exit 0; sleep 1; done; exit 1", "", 1, "dependency"),
        ("nc -z db.example.com 5432 && /prepare", "", 1, "unknown"),
        ("/prepare", "+ mkdir /data\n+ nc -z db.example.com 5432", 1, "dependency"),
        ("/prepare", "+ nc -z db.example.com 5432\n+ grep -q a /settings", 1, "unknown"),
        ("/prepare", "+ nc -z db.example.com 5432\n+ /import", 1, "unknown"),
        ("/prepare", "+ address=';; connection timed out; no servers could be reached'", 9, "dns"),
        ("/prepare", "+ message='connection refused, trying again'\nIndexError: out of range", 1, "unknown"),
        ("/prepare", "", 141, "script"),
    ],
)
def test_a_status_counts_where_it_can_only_be_one_commands(script, log, status, cause):
    assert answer(app(script, crashing(status)), log).cause == cause


@pytest.mark.parametrize(
    ("script", "log", "cause"),
    [
        ("kubectl wait --for=condition=complete job/seed", "", "dependency"),
        ("kubectl get pods; /prepare", "", "hang"),
        ("/prepare", "+ nc -z db.example.com 5432\n+ sleep 2\n" * 3, "dependency"),
        ("/prepare", "+ nc -z db.example.com 5432\n+ /import", "hang"),
    ],
)
def test_a_silent_wait_is_told_from_a_hang(script, log, cause):
    assert answer(app(script, running()), log).cause == cause


def test_a_mount_failure_is_over_once_the_sandbox_fails():
    events = [
        event("FailedMount", 'MountVolume.SetUp failed for volume "keys" : secret "keys" not found'),
        event("FailedCreatePodSandBox", "Failed to create pod sandbox: no IP addresses available in range set"),
    ]
    assert answer([*app(state=waiting()), *events]).cause == "node"


def test_a_failed_start_recorded_as_a_plain_error_is_read_from_its_event():
    failed = event("Failed", 'Error: OCI runtime create failed: exec: "bash": executable file not found in $PATH')
    assert "needs `bash`, which its image `tools:1` does not have" in said(answer([*app(state=crashing(127)), failed]))


@pytest.mark.parametrize(
    ("script", "log", "status", "cause", "words"),
    [
        ("set -e; mkdir /a; curl -sf http://files/a.json >/a/b; cp /a/b /c", "", 22, "download", "files/a.json"),
        ("cd /a && wget -q http://files/b.tgz && tar xf b.tgz", "", 8, "download", "files/b.tgz"),
        ("set -eo pipefail; curl -sf http://files/c | tar x", "", 22, "download", "HTTP error"),
        ("/prepare", "+ echo it's next\n+ curl -sf -H X: a;b http://files/d", 22, "download", "files/d"),
        ("set -e; curl -sf http://files/a; curl -sf http://files/b", "", 22, "download", "files/a` or `curl"),
        ("curl -s http://files/health | grep -q green", "", 1, "dependency", "gives no answer that matches"),
        ("set -e; test -s /keys/tls.crt; cp /keys/* /out", "", 1, "config", "`/keys/tls.crt` is missing or empty"),
        ("[ -w /data ] || exit 3; /prepare --all; true", "", 3, "permission", "cannot be written"),
        ("if [ ! -d /seed ]; then exit 4; fi; cp -r /seed /out", "", 4, "config", "`/seed` is not there"),
        ("if ! grep -q ipv4 /modules; then exit 1; fi", "", 1, "unknown", "no line matches"),
        ("set -e; command -v jq >/dev/null; touch /ok", "", 1, "command", "no such program"),
        ("python manage.py migrate --check", "", 1, "migration", "not been applied"),
        ("bin/rails db:abort_if_pending_migrations", "", 1, "migration", "not been applied"),
        ("kubectl auth can-i -q list pods", "", 1, "rbac", "may not"),
        ("/prepare", "+ tries=0\n+ (( tries++ ))", 1, "script", "set -e"),
    ],
)
def test_a_silent_exit_says_what_its_command_means_by_it(script, log, status, cause, words):
    diagnosis = answer([*app(script, crashing(status)), *service("files", 80)], log)
    assert (diagnosis.cause, diagnosis.confidence) == (cause, "unknown" if cause == "unknown" else "likely")
    assert words in diagnosis.summary


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("test -f /a; /prepare", 1),
        ("set -e; test -f /a; /prepare", 1),
        ("grep -q a /b || /prepare", 1),
        ("! grep -q a /b", 1),
        ("if grep -q a /b; then exit 1; fi", 1),
        ("[ -f /a ] && exit 1; true", 1),
        ("curl -sf https://files.example.com/a; /prepare", 22),
    ],
)
def test_a_status_that_may_be_anothers_or_mean_the_opposite_is_not_read(script, status):
    assert "the cause is unknown" in answer(app(script, crashing(status))).summary


@pytest.mark.parametrize(
    ("argv", "log", "words"),
    [
        (["sh", "-c", 'mkdir -p "$VALUE"'], "mkdir: can't create directory '': No such file or directory", "argument"),
        (["sh", "-c", "/load --zone $VALUE"], "error: flag needs an argument: --zone", "`--zone`"),
        (["/load", "--workers=$(VALUE)"], 'Error: invalid argument "" for "--workers" flag', "`--workers`"),
        (["/load", "$(VALUE)"], "fatal: the tenant must not be empty", "an empty argument"),
    ],
)
def test_an_empty_value_that_became_an_argument_is_named(argv, log, words):
    summary = answer(app(env={"VALUE": ""}, init={"command": argv}), log).summary
    assert "because `VALUE` is empty" in summary
    assert words in summary


@pytest.mark.parametrize("script", ["/load $VALUE", '/load --prefix "$VALUE"'])
def test_an_empty_value_is_not_blamed_for_another_error(script):
    assert "VALUE" not in answer(app(script, env={"VALUE": ""}), "fatal: the snapshot is too new").summary


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("until nc -z $VALUE 5432; do sleep 1; done", running()),
        ('until pg_isready -q -h "$VALUE"; do sleep 1; done', running()),
        ('if [ -z "$VALUE" ]; then exit 1; fi; /load', crashing()),
    ],
)
def test_an_empty_host_or_a_guarded_empty_value_is_named(script, state):
    assert "`VALUE`, which is empty" in answer(app(script, state, env={"VALUE": ""})).summary


@pytest.mark.parametrize(
    ("program", "cause"), [("wget -q http://files.example.com/b.tar", "download"), ("seal b.tar", "unknown")]
)
def test_a_trace_names_the_command_whose_status_says_nothing(program, cause):
    diagnosis = answer(app("/fetch", crashing(1)), f"+ set -e\n+ {program.replace('b.tar', 'a.tar')}\n+ {program}")
    assert diagnosis.cause == cause
    assert "b.tar`, which prints no error" in diagnosis.summary


def test_an_option_that_takes_the_next_word_for_its_empty_value_is_the_cause():
    objects = app("seal -k $CELL -o sealed.bin", crashing(2), env={"CELL": ""})
    assert "`CELL` is empty" in answer(objects, "seal: error: unexpected word 'sealed.bin'").summary
    assert "`CELL`" not in answer(objects, "seal: error: unexpected word 'other'").summary


@pytest.mark.parametrize(
    ("status", "words"), [(139, "SIGSEGV"), (134, "SIGABRT"), (135, "SIGBUS"), (132, "CPU lacks"), (159, "seccomp")]
)
@pytest.mark.parametrize(
    ("script", "log"),
    [
        ("wget -T 3 -qO /tmp/f http://file/a.json", ""),
        ("wget -T 3 -qO /tmp/f http://file/a.json", "waiting for db"),
        ("/prepare; curl -s http://file/a.json", "copying settings"),
        ("until nc -z localhost 5432; do sleep 1; done; /prepare", ""),
        ("kubectl wait --for=condition=complete job/seed && /prepare", ""),
    ],
)
def test_a_crash_with_no_error_is_not_blamed_on_what_the_command_would_wait_for(script, log, status, words):
    assert words in answer([*app(script, crashing(status)), *service("files", 80)], log).summary


@pytest.mark.parametrize(("status", "log"), [(1, ""), (134, "wget: bad address 'file'")])
def test_an_address_is_still_followed_from_a_plain_exit_or_from_the_error_before_a_crash(status, log):
    world = [*app("wget -qO /tmp/f http://file/a.json", crashing(status)), *service("files", 80)]
    assert "no Service `file`" in answer(world, log).summary
