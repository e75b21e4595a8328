"""The processors against queueing theory."""

import numpy as np
import pytest

JOBS = 12_000


def finishes(new_driver, reserved, arrival_s, work_s, cores=1):
    processor = new_driver("Jobs").on(reserved, 1.0, cores)
    finish_s = np.empty(len(work_s))

    def run_until(time_s):
        while (due_s := processor.nextFinishS()) < time_s:
            finish_s[processor.finishNext()] = due_s

    for job, (time_s, work) in enumerate(zip(arrival_s.tolist(), work_s.tolist(), strict=True)):
        run_until(time_s)
        processor.submit(job, work, time_s)
    run_until(np.inf)
    return finish_s


# At load 0.5 and mean work 1. Sharing gives 1/(1 - load) whatever the distribution of the work;
# first come, first served gives the Pollaczek-Khinchine value.
@pytest.mark.parametrize(
    ("reserved", "exponential", "theory_s"),
    [(False, True, 2), (False, False, 2), (True, True, 2), (True, False, 1.5)],
    ids=["M/M/1-PS", "M/D/1-PS", "M/M/1", "M/D/1"],
)
def test_mean_time_in_system(new_driver, reserved, exponential, theory_s):
    random = np.random.default_rng(0)
    arrival_s = random.exponential(2, JOBS).cumsum()
    work_s = random.exponential(1, JOBS) if exponential else np.ones(JOBS)
    finish_s = finishes(new_driver, reserved, arrival_s, work_s)
    assert (finish_s - arrival_s).mean() == pytest.approx(theory_s, rel=0.06)

    # Both disciplines conserve work, so each busy period ends where Lindley's recursion says.
    free_s = work_s.cumsum() + np.maximum.accumulate(arrival_s - work_s.cumsum() + work_s)
    last = np.append(free_s[:-1] < arrival_s[1:], True) | reserved
    np.testing.assert_allclose(
        np.maximum.accumulate(finish_s)[last], free_s[last], rtol=0, atol=1e-8
    )


def test_sharing_by_hand(new_driver):
    finish_s = finishes(new_driver, False, np.array([0, 1.0, 1.0]), np.array([3, 1.0, 0.5]))
    assert finish_s.tolist() == pytest.approx([4.5, 3.5, 2.5], abs=1e-10)


@pytest.mark.parametrize("weighted_at", [None, 0, 7, 20])
def test_equal_jobs_end_in_the_order_of_their_arrival(new_driver, weighted_at):
    """A brief job with another weight has all marks made afresh, when it comes and when it goes."""
    processor, work = new_driver("Jobs").on(False, 1.0, 64), [3.0, 1.0, 2.0] * 10
    for job, length in enumerate(work):
        if job == weighted_at:
            processor.submitWeighted(-1, 1e-300, 0.0, 0.5)
        processor.submit(job, length, 0.0)
    ended = [processor.finishNext() for _ in range(len(work) + (weighted_at is not None))]
    assert [job for job in ended if job >= 0] == np.argsort(work, kind="stable").tolist()
