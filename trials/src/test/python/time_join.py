"""Prints the median times of a join with Evenkeel on and off, or with "first" the time of one run."""

import statistics
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

RUNS = 7
FIRST = sys.argv[1:] == ["first"]
ROWS = 1000 if FIRST else 3_000_000

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
events = spark.range(ROWS).select("id", F.pmod(F.xxhash64("id"), F.lit(ROWS // 4)).alias("user"))
users = spark.range(ROWS // 4).select(F.col("id").alias("user"), F.hex("id").alias("name"))
events.createOrReplaceTempView("events")
users.createOrReplaceTempView("users")


def as_dataframe():
    return events.join(users, "user").agg(F.sum(F.hash("id", "name")))


def as_sql():
    return spark.sql("SELECT sum(hash(id, name)) FROM events JOIN users USING (user)")


def seconds(query):
    start = time.perf_counter()
    query().collect()
    return time.perf_counter() - start


if FIRST:
    print("seconds:", seconds(as_sql))
    sys.exit()

for name, query in ("DataFrame", as_dataframe), ("SQL", as_sql):
    times = {"on": [], "off": []}
    for run in range(RUNS + 1):
        for mode, taken in times.items():
            spark.conf.set("spark.evenkeel.mode", mode)
            taken.append(seconds(query))
    ours, stock = (statistics.median(taken[1:]) for taken in times.values())
    print(f"| {name} | {ours:.2f} | {stock:.2f} | {stock / ours:.2f}x |")
