import pytest

from dendroseq import machine

GB = 10**9


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        (  # version 2, with the limits on a group further out
            "0::/slurm/job/step",
            {
                "slurm/job/step/memory.max": "max",
                "slurm/job/step/cpu.max": "max 100000",
                "slurm/job/memory.max": GB,
                "slurm/cpu.max": "50000 100000",
                "slurm/memory.max": 2 * GB,
            },
        ),
        (  # version 1, in a container that sees its own group as the root
            "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/",
            {
                "memory/memory.limit_in_bytes": GB,
                "cpu/cpu.cfs_quota_us": 100000,
                "cpu/cpu.cfs_period_us": 100000,
                "cpu/docker/cpu.cfs_quota_us": -1,
                "cpu/docker/cpu.cfs_period_us": 100000,
            },
        ),
    ],
)
def test_the_limits_of_control_groups_count(tmp_path, monkeypatch, groups, files):
    for name, content in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_limits", machine._limits.__wrapped__)
    monkeypatch.setattr("os.process_cpu_count", lambda: 64)
    assert (machine.machine_memory(), machine.available_cores()) == (GB, 1)
