"""Runs a skewed join while executors die or stall, and compares the rows with Spark's."""

import os
import signal
import sys
import time

from pyspark import TaskContext
from pyspark.sql import SparkSession

JOIN = """
SELECT count(*), sum(hash({above}, name))
FROM (SELECT {below} AS event, IF(id % 5 < 2, 7, id % 30000) AS user FROM range(0, 200000, 1, 8))
FULL JOIN (SELECT id + 5 AS user, hex(id) AS name FROM range(0, 35000, 1, 2)) USING (user)
"""


def dies_once(marker):
    def pass_on(value, now):
        if now and TaskContext.get().attemptNumber() == 0:
            try:
                os.mkdir(marker)
            except FileExistsError:
                return value
            # A worker is forked by a daemon, which the executor started.
            with open(f"/proc/{os.getppid()}/stat") as daemon:
                os.kill(int(daemon.read().rsplit(")", 1)[1].split()[1]), signal.SIGKILL)
        return value

    return pass_on


def stalls_until_copied(marker):
    def pass_on(value, now):
        if now and TaskContext.get().attemptNumber() > 0:
            os.makedirs(marker, exist_ok=True)
        # Both attempts then run to the end side by side.
        deadline = time.monotonic() + 60
        while now and not os.path.isdir(marker) and time.monotonic() < deadline:
            time.sleep(0.02)
        return value

    return pass_on


spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
spark.conf.set("spark.evenkeel.testing.minPieceRows", 2000)
spark.conf.set("spark.evenkeel.mode", "off")
expected = spark.sql(JOIN.format(above="event", below="id")).first()
spark.conf.set("spark.evenkeel.mode", "on")

for moment, fault, above, below in [
    ("slow map", stalls_until_copied, "event", "fault(id, id = 150000)"),
    ("slow piece", stalls_until_copied, "fault(event, event = 190000)", "id"),
    ("dead map", dies_once, "event", "fault(id, id = 150000)"),
    ("dead join", dies_once, "fault(event, user = 20002)", "id"),
    ("dead piece", dies_once, "fault(event, event = 190000)", "id"),
]:
    marker = os.path.join(sys.argv[1], moment)
    spark.udf.register("fault", fault(marker), "long")
    actual = spark.sql(JOIN.format(above=above, below=below)).first()
    reason = spark.sql("SELECT reason FROM evenkeel_decisions()").first().reason
    print(moment, "happened:", os.path.isdir(marker), "equal:", tuple(actual) == tuple(expected), reason)
