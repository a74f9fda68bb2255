from airflow.sdk import BaseOperator


class Stamp(BaseOperator):
    def execute(self, context):
        pass


class Quiet(BaseOperator):
    def execute(self, context):
        pass
