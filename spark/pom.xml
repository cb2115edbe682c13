<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.evenkeel</groupId>
    <artifactId>evenkeel-lines</artifactId>
    <version>0.1.0</version>
    <relativePath>../lines</relativePath>
  </parent>

  <artifactId>evenkeel-spark4.1_2.13</artifactId>
  <description>The Spark extension: rules, plan nodes and code generation.</description>
</project>
