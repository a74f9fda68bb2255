"""Sums spark_demo.orders by customer, into the table that the argument names."""

import os
import sys

from pyspark.sql import SparkSession, functions

URL = "jdbc:postgresql://127.0.0.1:5432/shop"
LOGIN = {"user": "shop", "password": os.environ["PGPASSWORD"], "driver": "org.postgresql.Driver"}

spark = SparkSession.builder.getOrCreate()
orders = spark.read.jdbc(URL, "spark_demo.orders", properties=LOGIN)
totals = orders.groupBy("customer_id").agg(functions.sum("amount").alias("total"))
totals.write.jdbc(URL, sys.argv[1], mode="overwrite", properties=LOGIN)
spark.stop()
