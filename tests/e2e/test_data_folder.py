"""A data folder that has lost something is named, and never starts afresh or spoils a backup."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import Coordinator, query

SERVE = "serve --listen 127.0.0.1:0 --http off"
WRITERS = [SERVE, "search --to 100", "invite bob", "submit collatz --to 1e9"]


@pytest.fixture
def used(machine):
    """`machine`, with an owner, a campaign and the backup `good`."""
    machine.run("invite", "alice")
    machine.run("submit", "collatz", "--to", "1e6")
    machine.run("backup", "good")
    return machine


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and "lock" not in file.name]
    return {file: file.read_bytes() for file in files}


def execute(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def swap_authority(machine):
    machine.run("invite", "eve", "--data", "other")
    shutil.copy(machine.folder / "other/keys/authority.pem", machine.data / "keys")


def drop_schema(machine):
    (machine.data / "ledger.sqlite").unlink()
    execute(machine.data / "ledger.sqlite", "PRAGMA journal_mode = WAL")


def leave_only_the_log(machine):
    shutil.rmtree(machine.data / "keys")
    (machine.data / "ledger.sqlite").write_bytes(b"")
    (machine.data / "ledger.sqlite-wal").write_bytes(b"the last commits")


def break_an_index(database):
    """Every page still parses, so only a check of the whole file notices."""
    execute(
        database,
        """CREATE TABLE notes (a, b);
            INSERT INTO notes VALUES (1, 2);
            CREATE INDEX by_a ON notes (a);
            PRAGMA writable_schema = ON;
            UPDATE sqlite_schema SET sql = replace(sql, '(a)', '(b)') WHERE name = 'by_a'""",
    )


LOST_KEYS = {
    "removed": (lambda m: (m.data / "keys/authority.pem").unlink(), "authority.pem is missing"),
    "folder removed": (lambda m: shutil.rmtree(m.data / "keys"), "authority.pem is missing"),
    "cut short": (lambda m: os.truncate(m.data / "keys/authority.pem", 300), "pem is damaged"),
    "swapped": (swap_authority, "authority.pem is not the authority"),
}
LOST_LEDGERS = {
    "removed": (lambda m: (m.data / "ledger.sqlite").unlink(), "ledger.sqlite is missing"),
    "emptied": (lambda m: os.truncate(m.data / "ledger.sqlite", 0), "ledger.sqlite is empty"),
    "no tables": (drop_schema, "ledger.sqlite is empty"),
    "only the log": (leave_only_the_log, "ledger.sqlite is empty"),
}


def assert_all_refuse(machine, *words):
    before, good = contents(machine.data), (machine.folder / "good").read_bytes()
    for line in [*WRITERS, "backup good"]:
        error = machine.refuses(*line.split(), status=1)
        assert all(word in error for word in words), error
    assert contents(machine.data) == before and (machine.folder / "good").read_bytes() == good


@pytest.mark.parametrize("loss", LOST_KEYS)
def test_a_lost_key_is_named_and_rekey_keeps_the_ledger(used, volunteer, loss):
    damage, cause = LOST_KEYS[loss]
    damage(used)
    assert_all_refuse(used, cause, "backup", "hailstone rekey")
    remains = set(contents(used.data / "keys").values())
    assert "new certificate authority" in used.run("rekey").stderr
    assert remains <= set(contents(used.data / "keys").values())
    join = Coordinator(used).invite("alice", "--operator")
    assert volunteer.json("status", "--join", join)["campaigns"][0]["to"] == "1000000"


@pytest.mark.parametrize("loss", LOST_LEDGERS)
def test_a_lost_ledger_is_named_and_the_way_out_works(used, loss):
    damage, cause = LOST_LEDGERS[loss]
    damage(used)
    assert_all_refuse(used, cause, "hailstone restore", "with no backup")
    assert cause in used.refuses("rekey", status=1)
    used.data.rename(used.folder / "away")
    assert "new data folder" in used.run("invite", "alice").stderr


def test_rekey_spares_sound_keys_and_makes_no_folder(used):
    before = contents(used.data)
    assert "are sound" in used.refuses("rekey", status=1)
    assert contents(used.data) == before
    assert "no ledger" in used.refuses("rekey", "--data", "typo", status=1)
    assert not (used.folder / "typo").exists()
    Coordinator(used)
    assert "stop it first" in used.refuses("rekey", status=1)


@pytest.mark.parametrize("name", ["authority.crt", "endpoint"])
def test_a_damaged_derived_file_stops_backups_until_serve_writes_it_again(used, name):
    coordinator = Coordinator(used)
    coordinator.process.stop()
    file = used.data / "keys" / name
    sound = file.read_bytes()
    os.truncate(file, 100)
    assert f"{name} is damaged" in used.refuses("backup", "good", status=1)
    coordinator.start()
    assert file.read_bytes() == sound
    used.run("backup", "good")


@pytest.mark.parametrize("line", WRITERS)
def test_a_new_folder_and_its_authority_are_announced_once(machine, line):
    def log():
        process = machine.start(*line.split(), "--data", "typo")
        if line == SERVE:
            process.await_log("serving")
            return process.stop().stderr
        return process.wait().stderr

    first = log()
    assert f"new data folder, with an empty ledger, at {machine.folder / 'typo'}" in first
    assert "new certificate authority" in first
    again = log()
    assert "new data folder" not in again and "authority" not in again


def test_a_workers_new_folder_is_announced_once(coordinator, volunteer):
    work = ["work", "--join", coordinator.invite("alice"), "--exit-when-idle", "--jobs", "remap"]
    assert f"new data folder at {volunteer.data}" in volunteer.run(*work).stderr
    assert "new data folder" not in volunteer.run(*work).stderr


def test_commands_that_start_a_folder_together_agree(machine):
    invitations = [machine.start("invite", f"owner{number}") for number in range(8)]
    assert len({invitation.wait().stdout.split("/")[4] for invitation in invitations}) == 1


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("part", ["key", "ledger"])
def test_damage_under_a_running_coordinator_spoils_no_backup(used, remote, part):
    join = Coordinator(used).invite("me", "--operator")
    backup = ["backup", "good", *(["--join", join] if remote else [])]
    used.run(*backup)
    good = (used.folder / "good").read_bytes()
    if part == "key":
        os.truncate(used.data / "keys/authority.pem", 300)
    else:
        break_an_index(used.data / "ledger.sqlite")
    assert "is damaged" in used.refuses(*backup, status=1)
    assert (used.folder / "good").read_bytes() == good
    assert not list(used.folder.rglob("*.tmp"))


@pytest.mark.parametrize(
    "damage", [lambda file: os.truncate(file, file.stat().st_size // 2), break_an_index]
)
def test_a_damaged_backup_is_not_restored(used, damage):
    damage(used.folder / "good")
    assert "damaged" in used.refuses("restore", "good", "--data", "new", status=1)
    assert not (used.folder / "new").exists()


@pytest.mark.parametrize(
    "damage",
    ["DELETE FROM backup_keys", "UPDATE backup_keys SET contents = substr(contents, 1, 300)"],
)
def test_a_backup_without_its_key_restores_only_with_a_new_one(used, new_machine, damage):
    backup, spare = used.folder / "good", new_machine("spare")
    execute(backup, damage)
    assert "--rekey" in spare.refuses("restore", backup, status=1)
    assert not spare.data.exists()
    assert "invite each owner again" in spare.run("restore", backup, "--rekey").stderr
    spare.run("invite", "bob")
    assert query(spare.data, "SELECT name FROM owners ORDER BY 1") == [("alice",), ("bob",)]


def test_restore_refills_its_own_folder_and_spares_anothers_key(used, new_machine):
    other = new_machine("other")
    other.run("invite", "eve")
    for machine in (used, other):
        (machine.data / "ledger.sqlite").unlink()
    before = contents(other.data)
    assert "another authority" in other.refuses("restore", used.folder / "good", status=1)
    assert contents(other.data) == before
    used.run("restore", "good")
    assert len(used.json("status")["campaigns"]) == 1
