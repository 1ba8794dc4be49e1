"""Finished tasks pile up, and cost the board's pages nothing."""

from rooms import clock
from rooms.models import Room, Task
from tests.faults.test_queries import SPARE_STEPS, cost_of
from tests.support.cast import http
from tests.support.faults.rig import signed_in


def test_no_page_reads_more_for_ten_thousand_finished_tasks(site, claude):
    claude.call("task_add", title="Add the limiter")
    room, cookie = Room.objects.get(), signed_in(site)

    def costs_with(numbers):
        done = (Task(room=room, number=n, status="done", finished_at=clock.now()) for n in numbers)
        Task.objects.bulk_create(done)
        pages = ("/", "/rooms/ember/", "/tasks/", "/tasks/?room=ember", "/tasks/?room=ember&task=T1")
        return {
            page: cost_of(lambda page=page: http.get(site.url + page, headers=cookie).raise_for_status())
            for page in pages
        }

    before = costs_with(range(2, 300))  # More than a page counts.
    for page, cost in costs_with(range(300, 10_000)).items():
        assert 0 < len(cost.queries) <= len(before[page].queries), page
        assert cost.steps <= before[page].steps + SPARE_STEPS, page
