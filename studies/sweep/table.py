"""What a sweep knows so far: from its journal, and from the tasks that have failed."""

from typing import Any

from ...common.output import OutputFolder
from .journal import Journal
from .plan import Plan
from .results import Row
from .tasks import Failure, Task


class Table:
    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan, self._journal = plan, journal
        self._failures: dict[str, Failure] = {}
        self._tasks = {task.key: task for tasks in plan.tasks for task in tasks}
        self.reused = len(self._tasks.keys() & journal.figures.keys())

    def waiting(self) -> list[Task]:
        """Each measurement for all points before the next, so that the quick ones show early."""
        tasks = (task for key, task in self._tasks.items() if key not in self._journal.figures)
        return sorted(tasks, key=lambda task: self._plan.measures.index(task.measure))

    def record(self, task: Task, outcome: Any) -> None:
        """A failure is not kept in the journal, so the next run tries again."""
        if isinstance(outcome, BaseException):
            outcome = Failure(f"its worker ended in {type(outcome).__name__}", str(outcome))
        if isinstance(outcome, Failure):
            self._failures[task.key] = outcome
        else:
            self._journal.record(task.key, outcome)

    def rows(self, folder: OutputFolder) -> list[Row]:
        """The logs of failures go to `folder`."""
        return [self._row(place, folder) for place in range(len(self._plan.points))]

    def _row(self, place: int, folder: OutputFolder) -> Row:
        point, tasks = self._plan.points[place], self._plan.tasks[place]
        errors = [point.error] if point.error else []
        figures = {}
        for task in tasks:
            figures.update(self._journal.figures.get(task.key, {}))
            if failure := self._failures.get(task.key):
                errors.append(f"{task.measure}: {failure.message}")
                if failure.log:
                    name = f"sweep-logs/{place + 1}-{task.measure}.log"
                    folder.file(name).write_text(failure.log, encoding="utf-8")
                    errors[-1] += f" (see {name})"
        finished = all(task.key in self._journal.figures for task in tasks)
        return Row(place + 1, point.keys, figures, tuple(errors), finished)
