from airflow.sdk import Asset, dag, task


@dag(is_paused_upon_creation=False)
def export():
    @task(inlets=[Asset("file:///srv/orders")], outlets=[Asset("file:///srv/totals")])
    def add_up():
        pass

    add_up()


@dag(is_paused_upon_creation=False)
def failing():
    @task(email=["analysts@company.test"], email_on_failure=True)
    def stumble():
        raise ValueError("as the test wants")

    stumble()


export()
failing()
