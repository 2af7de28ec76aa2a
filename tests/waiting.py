"""Waiting for a server's queue, and moving its clock on."""

import asyncio
import inspect


async def until(condition, seconds=60):
    """Wait for a function, async or not, to return something true, and return that."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.03)


async def idle(queue):
    """Wait until nothing is waiting or running. A task stores its successors before it ends."""

    async def is_idle():
        depth = (await queue.backlog()).depth
        return not depth["waiting"] and not depth["running"]

    await until(is_idle)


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
