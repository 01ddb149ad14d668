"""Where a sweep's tasks run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from typing import Any, TypeVar

from ...common.errors import ToolError
from ...common.process import workers
from ...common.progress import notice

Task = TypeVar("Task")
Finished = Iterator[tuple[Task, Any]]
"""Each task as it ends, with what it returned or else the exception that it ended in."""

_CONNECT_SECONDS = 15
_POLL_SECONDS = 0.1


@contextmanager
def run_locally(
    work: Callable[[Task, Any], Any], tasks: Sequence[Task], shared: Any, threads: int
) -> Iterator[Finished[Task]]:
    """Threads will do: the tools are child processes, and the models release the GIL."""
    with workers(threads) as pool:
        running = {pool.submit(work, task, shared): task for task in tasks}
        yield ((running[f], f.exception() or f.result()) for f in futures.as_completed(running))


@contextmanager
def run_on_cluster(
    work: Callable[[Task, Any], Any], tasks: Sequence[Task], shared: Any, scheduler: str
) -> Iterator[Finished[Task]]:
    """Tasks and results travel as values, so the workers need share no folder with us."""
    try:
        import distributed
    except ImportError:
        raise ToolError("--scheduler needs Dask: install ssslms with its extra [dask]") from None
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise ToolError(f"cannot reach a Dask scheduler at {scheduler}: {reason}") from None

    def outcome(future: Any) -> Any:
        try:
            return future.result()
        except futures.CancelledError:
            raise ToolError(f"lost the scheduler at {scheduler}: run again to resume") from None
        except Exception as error:
            return error

    with client:
        if not client.nthreads():
            notice(f"Waiting for a worker to join {scheduler}")
        # As a task, and not scattered, it outlives the loss of any worker.
        sent = client.submit(_itself, shared, pure=False)
        running = {
            client.submit(_while_wanted, work, task, sent, pure=False, priority=-place): task
            for place, task in enumerate(tasks)
        }
        ended = distributed.as_completed(running, loop=client.loop)
        yield ((running[future], outcome(future)) for future in ended)


def _while_wanted(work: Callable[[Task, Any], Any], task: Task, shared: Any) -> Any:
    """On a worker. Dask lets a cancelled task run to its end, and with it that task's tools."""
    import distributed

    worker = distributed.get_worker()
    running_as = worker.state.tasks[worker.get_current_task()]
    with workers(1) as pool:
        running = pool.submit(work, task, shared)
        while futures.wait([running], timeout=_POLL_SECONDS).not_done:
            if running_as.state == "cancelled" or worker.status.name in ("closing", "closed"):
                raise distributed.Reschedule
        return running.result()


def _itself(value: Any) -> Any:
    return value
