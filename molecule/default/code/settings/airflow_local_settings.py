def task_policy(task):
    task.owner = "platform"
