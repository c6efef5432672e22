import pytest

from grader.execution.pools import LocalPool


@pytest.fixture
def runs(monkeypatch):
    """The jobs that have been run."""
    jobs, run = [], LocalPool.run
    monkeypatch.setattr(LocalPool, "run", lambda pool, job: jobs.append(job) or run(pool, job))
    return jobs
