"""What the harvest of one source works with."""

from dataclasses import dataclass

from ..pipes.corrections.applying import Corrections
from ..pipes.rules import Rules
from ..store.access import StoreThread
from ..support.jobs import In, Job, Out
from ..support.threads import Threads
from ..support.workers import Workers


@dataclass(frozen=True)
class Workbench:
    rules: Rules
    fingerprint: int
    """Of the rules, of the users' pipes and of the code."""
    corrections: Corrections
    store: StoreThread
    workers: Workers
    threads: Threads
    """One for each worker."""

    async def build(self, job: Job[In, Out], batch: In) -> Out:
        return await self.threads.run(self.workers.call, job, batch)
