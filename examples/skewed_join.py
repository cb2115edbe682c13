"""A left join in which 40% of the events belong to one user. Nothing in the join names Evenkeel.

spark-submit --jars spark/target/evenkeel-spark4.1_2.13-0.1.0.jar \
  --conf spark.sql.extensions=io.evenkeel.EvenkeelExtension examples/skewed_join.py
"""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
# The users stand for a table that is too large to broadcast.
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)

events = spark.range(2_000_000).select(
    F.col("id").alias("event"),
    F.when(F.col("id") % 5 < 2, 7).otherwise(F.col("id") % 300_000).alias("user"),
)
users = spark.range(250_000).select(F.col("id").alias("user"), F.hex("id").alias("name"))

joined = events.join(users, "user", "left")
print("rows, checksum:", *joined.agg(F.count("*"), F.sum(F.hash("event", "name"))).first())

spark.sql("SELECT operator, reason, splits FROM evenkeel_decisions()").show(truncate=False)
