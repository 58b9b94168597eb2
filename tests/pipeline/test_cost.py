import subprocess
import sys
import time

import numba
import numpy as np
import pytest

from labelfold.pipeline.steps.shared.cost import Cost


def test_compilation_is_left_out():
    started = time.process_time()
    with Cost() as cost:
        assert numba.njit(lambda values: values.sum())(np.ones(3)) == 3
    assert cost.cpu_seconds < (time.process_time() - started) / 2


def test_the_work_of_another_process_counts():
    burn = "import time\nwhile time.process_time() < 0.3: pass"
    with Cost() as cost:
        subprocess.run([sys.executable, "-S", "-c", burn], check=True)
    assert cost.cpu_seconds > 0.25


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can forget an earlier peak.")
def test_memory_is_the_peak_within_and_no_earlier_one():
    np.ones(25_000_000)
    with Cost() as cost:
        np.ones(10_000_000)
    assert cost.memory_mb == pytest.approx(80, abs=10)
