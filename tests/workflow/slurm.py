"""A one-node SLURM on loopback, from Debian's slurm-wlm and munge."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

# The job-step plugin drops SLURM_CONF, so the files must be where SLURM looks by default.
CONFIG_FOLDER = Path("/etc/slurm")
CONFIG = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={scratch}/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={scratch}/state
SlurmdSpoolDir={scratch}/spool
SlurmctldPidFile={scratch}/slurmctld.pid
SlurmdPidFile={scratch}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={scratch}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@contextmanager
def one_node_cluster():
    """Yield the file in which SLURM lists completed jobs. Stops and removes all that it made."""
    programs = ("munged", "mungekey", "slurmctld", "slurmd", "sbatch")
    if os.geteuid() != 0 or not all(map(shutil.which, programs)):
        raise RuntimeError("This test needs root, and `apt-get install slurm-wlm munge`.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch.chmod(0o755)
        files = {
            "slurm.conf": CONFIG.format(scratch=scratch),
            "cgroup.conf": "CgroupPlugin=cgroup/v1\n",
        }
        for name, text in files.items():
            # Mode "x" refuses to overwrite the config of a real cluster.
            with (CONFIG_FOLDER / name).open("x") as file:
                stack.callback((CONFIG_FOLDER / name).unlink)
                file.write(text)
        subprocess.run(["mungekey", "--create", f"--keyfile={scratch}/key"], check=True)
        munged = ["munged", "--foreground", "--force", f"--socket={scratch}/munge.sock"]
        munged += [f"--{kind}-file={scratch}/{kind}" for kind in ("key", "pid", "seed")]
        start(stack, munged)
        wait_for((scratch / "munge.sock").exists)
        start(stack, ["slurmctld", "-D"])
        start(stack, ["slurmd", "-D", "-N", "localhost"])
        wait_for(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout)
        stack.callback(subprocess.run, ["scancel", "--partition=main"])
        yield scratch / "jobs.txt"


def start(stack, command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.terminate)


def wait_for(condition):
    for _ in range(120):
        if condition():
            return
        time.sleep(0.5)
    raise TimeoutError("The cluster did not come up.")
