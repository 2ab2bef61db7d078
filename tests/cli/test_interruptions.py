"""Kills and shares runs as a user, a scheduler or a failing machine would.

COSEN_KILLS sets how many runs are killed at a random moment.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from test_cli import PROGRAMS, metrics_of, write_classes

KILLS = int(os.environ.get("COSEN_KILLS", "3"))
COMMON = ("--batch-size", "16", "--optimiser", "muon", "--threads", "1", "--resume")
SHORT = ("--epochs", "6", *COMMON)
ENDLESS = ("--epochs", "100000", *COMMON)
MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
# TCP on the loopback interface alone, and no busy waiting on a machine with other work.
OPEN_MPI = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "tcp,self",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
PATIENCE = 300

Process = subprocess.Popen[str]
Arguments = Sequence[str | Path]

needs_mpi = pytest.mark.skipif(not shutil.which("mpirun"), reason="Open MPI is not installed")


def command(data: str | Path, out: str | Path, *options: str) -> Arguments:
    return [PROGRAMS.resolve() / "cosen", "train", data, "--out", out, *options]


def launch(home: Path, arguments: Arguments) -> Process:
    return subprocess.Popen(
        arguments,
        cwd=home,
        env={**os.environ, **OPEN_MPI, "COSEN_CACHE": str(home / ".cache")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def start(home: Path, out: str | Path, ranks: int = 1, options: Sequence[str] = SHORT) -> Process:
    launcher = [*MPIRUN, "-n", str(ranks)] if ranks > 1 else []
    return launch(home, [*launcher, *command("photos", out, *options)])


def finish(process: Process, status: int = 0) -> tuple[str, str]:
    output, log = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, log
    return output, log


@contextmanager
def endless(home: Path, out: Path, ranks: int = 1) -> Iterator[Process]:
    """A run that is still going whenever a signal reaches it."""
    with start(home, out, ranks, ENDLESS) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait(PATIENCE)


def wait_for(process: Process, pattern: str) -> re.Match[str]:
    assert process.stderr
    return next(match for line in process.stderr if (match := re.search(pattern, line)))


def kill_rank(job: Process, rank: int) -> None:
    children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
    os.kill(int(children[rank]), signal.SIGKILL)


def model_of(run: Path) -> bytes:
    return (run / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("interruptions")
    write_classes(folder / "photos", 80, seed=0)
    return folder


@pytest.fixture(scope="module")
def seconds(home: Path) -> float:
    """How long the uninterrupted run in `whole` takes."""
    began = time.monotonic()
    finish(start(home, "whole"))
    return time.monotonic() - began


@pytest.fixture(scope="module")
def shared(home: Path) -> tuple[str, str]:
    """What two ranks print as they write `shared`."""
    return finish(start(home, "shared", ranks=2))


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_run_killed_at_any_moment_resumes_to_the_same_model(
    home: Path, seconds: float, tmp_path: Path, seed: int
) -> None:
    process = start(home, tmp_path)
    time.sleep(seconds * random.Random(seed).random())
    process.kill()
    process.communicate()
    finish(start(home, tmp_path))
    assert model_of(tmp_path) == model_of(home / "whole")
    assert metrics_of(tmp_path)["epochs"] == metrics_of(home / "whole")["epochs"]


def test_ctrl_c_saves_the_step_that_it_stops_at(home: Path, tmp_path: Path) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # An ignored signal is inherited.
    with endless(home, tmp_path) as process:
        wait_for(process, "Epoch 2")
        process.send_signal(signal.SIGINT)
        assert "--resume" in finish(process, -signal.SIGINT)[1]
    with endless(home, tmp_path) as process:
        assert int(wait_for(process, r"Resuming in epoch (\d+)")[1]) >= 3


def test_resume_without_a_folder_takes_the_latest_run(tmp_path: Path) -> None:
    write_classes(tmp_path / "photos", 6, seed=0)
    train: Arguments = [PROGRAMS.resolve() / "cosen", "train", "photos", "--epochs", "1"]
    finish(launch(tmp_path, [*train, "--resume"]))
    output, _ = finish(launch(tmp_path, [*train, "--seed", "1"]))
    again, log = finish(launch(tmp_path, [*train, "--seed", "1", "--resume"]))
    assert "runs/photos-2 has finished" in log
    assert again == output


@pytest.mark.usefixtures("seconds")
def test_two_runs_fill_one_cache_at_the_same_time(home: Path, tmp_path: Path) -> None:
    (tmp_path / "photos").symlink_to(home / "photos")
    for process in [start(tmp_path, "a"), start(tmp_path, "b")]:
        finish(process)
    assert model_of(tmp_path / "a") == model_of(tmp_path / "b") == model_of(home / "whole")


@needs_mpi
@pytest.mark.usefixtures("seconds")
def test_two_ranks_do_the_work_of_one_and_only_one_speaks(
    home: Path, shared: tuple[str, str]
) -> None:
    output, log = shared
    assert (output.count("Balanced accuracy"), log.count("Epoch 1:")) == (1, 1)
    one, two = metrics_of(home / "whole"), metrics_of(home / "shared")
    assert two["images_trained"] == one["images_trained"]
    assert two["balanced_accuracy"] > 0.9
    assert '"ranks": "2"' in json.dumps(two)


@needs_mpi
def test_a_dead_rank_ends_the_job_and_resume_continues_it(home: Path, tmp_path: Path) -> None:
    with endless(home, tmp_path, ranks=2) as job:
        wait_for(job, "Epoch 2")
        kill_rank(job, 1)
        finish(job, 128 + signal.SIGKILL)
    with endless(home, tmp_path, ranks=2) as job:
        assert wait_for(job, "Resuming|Epoch")[0] == "Resuming"


@needs_mpi
@pytest.mark.usefixtures("shared")
def test_ranks_resume_to_the_same_model(home: Path, tmp_path: Path) -> None:
    job = start(home, tmp_path, ranks=2)
    wait_for(job, "Epoch 2")
    with suppress(IndexError, ProcessLookupError):  # It may have ended meanwhile.
        kill_rank(job, 0)
    job.communicate(timeout=PATIENCE)
    finish(start(home, tmp_path, ranks=2))
    assert model_of(tmp_path) == model_of(home / "shared")


@needs_mpi
def test_ranks_keep_to_one_clock(home: Path, tmp_path: Path) -> None:
    finish(start(home, tmp_path, ranks=2, options=("--time", "3s", "--epochs", "100000")))
    assert 0 < len(metrics_of(tmp_path)["epochs"]) < 100000


@needs_mpi
@pytest.mark.usefixtures("shared")
def test_ranks_share_the_features_of_a_frozen_network(home: Path, tmp_path: Path) -> None:
    frozen = ("--weights", "shared", "--freeze", "all", "--epochs", "2", "--threads", "1")
    finish(start(home, tmp_path / "one", options=frozen))
    finish(start(home, tmp_path / "two", ranks=2, options=frozen))
    assert model_of(tmp_path / "two") == model_of(tmp_path / "one")


@needs_mpi
def test_ranks_with_other_data_are_refused(home: Path, tmp_path: Path) -> None:
    other = write_classes(tmp_path / "other", 80, seed=1)
    first, second = (["-n", "1", *command(data, tmp_path / "run")] for data in ("photos", other))
    job = launch(home, [*MPIRUN, *first, ":", *second])
    assert "Rank 1 differs from the first: the images differ" in finish(job, 1)[1]
