"""Plans a join before any executor has registered, and runs it once they all have."""

import sys
import time

from pyspark.sql import SparkSession

JOIN = """
SELECT spark_partition_id() AS task, count(*) AS row_count, sum(hash(a, b)) AS checksum
FROM (SELECT id AS k, xxhash64(id) AS a FROM range(0, 200000, 1, 2))
FULL JOIN (SELECT id + 5 AS k, xxhash64(id, 1) AS b FROM range(0, 200000, 1, 2)) USING (k)
GROUP BY 1
"""

expected_cores = int(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
spark.conf.set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "16KB")

queries = {}
for mode in ["off", "on"]:
    spark.conf.set("spark.evenkeel.mode", mode)
    queries[mode] = spark.sql(JOIN)
    queries[mode]._jdf.queryExecution().executedPlan()
print("planned with parallelism", spark.sparkContext.defaultParallelism, flush=True)

while spark.sparkContext.defaultParallelism < expected_cores:
    time.sleep(0.1)

task_counts, totals = {}, {}
for mode, query in queries.items():
    spark.conf.set("spark.evenkeel.mode", mode)
    rows = query.collect()
    task_counts[mode] = len(rows)
    totals[mode] = sum(row.row_count for row in rows), sum(row.checksum for row in rows)
operator = spark.sql("SELECT operator FROM evenkeel_decisions()").first().operator
print(f"equal: {totals['on'] == totals['off']} {operator}")
print(f"tasks off: {task_counts['off']} on: {task_counts['on']}")
