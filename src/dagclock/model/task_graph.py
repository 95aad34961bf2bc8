"""The edges between a DAG's tasks, and the priorities that follow from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from dagclock.model.task import Task


class TaskGraph:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = {task.task_id: task for task in tasks}
        self.downstream: dict[str, list[str]] = {task_id: [] for task_id in self.tasks}
        for task in tasks:
            for parent in task.upstream:
                self.downstream[parent].append(task.task_id)
        self.leaves = [task_id for task_id, children in self.downstream.items() if not children]

    def __deepcopy__(self, memo: object) -> "TaskGraph":
        return self

    def with_all_downstream(self, task_id: str) -> list[str]:
        found, seen = [task_id], {task_id}
        for parent in found:
            fresh = [child for child in self.downstream[parent] if child not in seen]
            seen.update(fresh)
            found += fresh
        return found

    @cached_property
    def priorities(self) -> dict[str, int]:
        """Each task's weight, plus those of all the tasks on the side that its rule names."""
        if len(self.leaves) == len(self.tasks):  # It has no edges.
            return {key: task.priority_weight for key, task in self.tasks.items()}
        upstream = {task_id: task.upstream for task_id, task in self.tasks.items()}
        rules = {task.weight_rule for task in self.tasks.values()}
        totals = {"absolute": {key: task.priority_weight for key, task in self.tasks.items()}}
        if "downstream" in rules:
            totals["downstream"] = self._summed(self.downstream, upstream)
        if "upstream" in rules:
            totals["upstream"] = self._summed(upstream, self.downstream)
        return {key: totals[task.weight_rule][key] for key, task in self.tasks.items()}

    def _summed(
        self, onward: Mapping[str, Sequence[str]], back: Mapping[str, Sequence[str]]
    ) -> dict[str, int]:
        # A set of tasks is the bits of an integer, so that a chain of thousands stays quick.
        reach = {task_id: 1 << place for place, task_id in enumerate(self.tasks)}
        with_weight = defaultdict[int, int](int)
        for task_id, task in self.tasks.items():
            with_weight[task.priority_weight] |= reach[task_id]
        unvisited = {task_id: len(others) for task_id, others in onward.items()}
        ready = [task_id for task_id, count in unvisited.items() if not count]
        for task_id in ready:
            for other in back[task_id]:
                reach[other] |= reach[task_id]
                unvisited[other] -= 1
                if not unvisited[other]:
                    ready.append(other)
        return {
            task_id: sum(weight * (bits & some).bit_count() for weight, some in with_weight.items())
            for task_id, bits in reach.items()
        }
