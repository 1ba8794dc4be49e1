from django.apps import AppConfig


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims import leases, moving, queue, returning, tasks
        from claims.guard import trespasses
        from rooms.core import lifecycle

        lifecycle.work_ended.connect(leases.free_when_work_ends)
        lifecycle.task_let_go.connect(tasks.free_when_let_go)
        lifecycle.repository_moved.connect(moving.follow_the_repository)
        lifecycle.chat_ended.connect(returning.note_before_they_are_freed)
        lifecycle.chat_ended.connect(trespasses.abandon_with_the_chat)
        lifecycle.chat_moved.connect(trespasses.abandon_with_the_chat)
        lifecycle.trouble_began.connect(queue.look_again)
        lifecycle.chat_came_back.connect(returning.give_back)
        lifecycle.chat_moved.connect(returning.follow_the_chat)
        lifecycle.resumed.connect(leases.renew_when_resumed)
