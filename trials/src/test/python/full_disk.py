"""Fills the disk between a join's shuffle and its spill, and then frees it again."""

import errno
import glob
import os
import sys

from pyspark.sql import SparkSession

disk = sys.argv[1]
spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
spark.conf.set("spark.sql.shuffle.partitions", 2)
spark.conf.set("spark.evenkeel.testing.maxTableBytes", 100_000)

for query in [
    "SELECT * FROM range(0, 200000, 1, 3) x FULL JOIN range(0, 200000, 1, 3) y ON hash(x.id) = hash(y.id)",
    "SELECT rank() OVER (PARTITION BY id % 99 ORDER BY hash(id)) FROM range(0, 200000, 1, 3)",
]:
    spark.conf.set("spark.evenkeel.mode", "off")
    expected = spark.sql(query).count()
    spark.conf.set("spark.evenkeel.mode", "on")
    # This runs every stage but the last.
    rows = spark.sql(query)._jdf.queryExecution().toRdd()

    ballast = os.path.join(disk, "ballast")
    try:
        with open(ballast, "wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))
    except OSError as error:
        assert error.errno == errno.ENOSPC

    try:
        rows.count()
    except Exception as error:
        print("failed:", next(line for line in str(error).splitlines() if "Evenkeel could not" in line))
    os.remove(ballast)
    equal = rows.count() == expected
    print("then equal:", equal, "left behind:", glob.glob(disk + "/**/temp_*", recursive=True))
