import asyncio
import threading
import weakref

from applier.serve.worker import Worker


def test_a_cancelled_job_is_let_go_and_never_runs():
    ran, release = [], threading.Event()

    async def cancelling(worker):
        def job():
            ran.append(True)

        busy, waiting, reference = worker.start(release.wait), worker.start(job), weakref.ref(job)
        del job
        waiting.cancel()
        await asyncio.sleep(0)
        is_gone = reference() is None
        release.set()
        await busy
        return is_gone

    with Worker() as worker:
        assert asyncio.run(cancelling(worker))
    assert not ran
