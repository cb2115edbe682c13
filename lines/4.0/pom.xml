<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.evenkeel</groupId>
    <artifactId>evenkeel-lines</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>evenkeel-spark4.0_2.13</artifactId>

  <properties>
    <spark.version>4.0.5</spark.version>
    <spark.era>before4.1</spark.era>
    <!-- Tested as it is deployed: on Java 17, with its own Hadoop client. -->
    <jvm>${env.JAVA17_HOME}/bin/java</jvm>
    <hadoop.version>3.4.1</hadoop.version>
  </properties>
</project>
