"""Waiting for a server's queue, and moving its clock on."""

import asyncio
import inspect
import time


async def until(condition, seconds=60):
    """Wait for a function, async or not, to return something true, and return that."""
    start = time.monotonic()
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            # Listing a long queue is work too, so a long wait asks less often.
            await asyncio.sleep(max(0.03, (time.monotonic() - start) / 20))


async def idle(queue, seconds=60):
    """Wait until nothing is waiting or running. A task stores its successors before it ends."""

    async def is_idle():
        depth = (await queue.backlog()).depth
        return not depth["waiting"] and not depth["running"]

    await until(is_idle, seconds)


async def hasten(queue):
    """Make every delayed task due now."""

    def make_due(client=queue._client):
        for task in client.list_queued_workflows(status="DELAYED", load_input=False):
            client.set_workflow_delay(task.workflow_id, delay_until_epoch_ms=1)
        client._sys_db.transition_delayed_workflows()  # DBOS would, but only at its next tick

    await queue._database.call(make_due)


async def settle(server):
    await idle(server.services.queue)


async def fire_delayed(server):
    """Run the delayed jobs now, and wait for all that follows from them."""
    await settle(server)
    await hasten(server.services.queue)
    await settle(server)
