<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.evenkeel</groupId>
    <artifactId>evenkeel-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>evenkeel-lines</artifactId>
  <packaging>pom</packaging>
  <description>How the one source tree in spark/src becomes a jar for a line of Spark.</description>

  <properties>
    <sources>${maven.multiModuleProjectDirectory}/spark/src</sources>
    <!-- These tests also run on Java 17, as older lines of Spark do. -->
    <maven.compiler.testRelease>17</maven.compiler.testRelease>
    <scala.line>2.13</scala.line>
    <!-- The folders of spark/src that hold what differs between lines. -->
    <spark.generation>spark4</spark.generation>
    <spark.era>since4.1</spark.era>
  </properties>

  <dependencies>
    <!-- Our modules are optional for users of the jar, because it holds their classes. -->
    <dependency>
      <groupId>io.evenkeel</groupId>
      <artifactId>evenkeel-engine</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.evenkeel</groupId>
      <artifactId>evenkeel-doctor</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.line}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>${sources}/test/java</testSourceDirectory>
    <resources>
      <resource>
        <directory>${sources}/entry/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <testResources>
      <testResource>
        <directory>${sources}/test/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <executions>
            <execution>
              <id>default-compile</id>
              <configuration>
                <compileSourceRoots>
                  <root>${sources}/main/java</root>
                  <root>${sources}/${spark.generation}/java</root>
                  <root>${sources}/${spark.era}/java</root>
                </compileSourceRoots>
                <!-- See the comment in the stub. -->
                <implicit>none</implicit>
                <compilerArgs combine.children="append">
                  <arg>-Xprefer:source</arg>
                  <arg>-sourcepath</arg>
                  <arg>${sources}/${spark.generation}/stubs</arg>
                </compilerArgs>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- Folds our other modules in, so that users need one jar. -->
          <artifactId>maven-shade-plugin</artifactId>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <dependencyReducedPomLocation>${project.build.directory}/reduced-pom.xml</dependencyReducedPomLocation>
                <filters>
                  <filter>
                    <artifact>io.evenkeel:evenkeel-*e</artifact>
                    <excludes>
                      <exclude>META-INF/**</exclude>
                    </excludes>
                  </filter>
                  <filter>
                    <artifact>io.evenkeel:evenkeel-doctor</artifact>
                    <excludes>
                      <exclude>META-INF/**</exclude>
                    </excludes>
                  </filter>
                </filters>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- Shading replaces the jar, so a second build must not start from the first one's. -->
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <!-- These queries are so small that the optimising compiler costs more than it saves. -->
            <argLine>-Xmx3g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m ${spark.jvm.flags}</argLine>
            <forkCount>2</forkCount>
            <systemPropertyVariables>
              <sources>${sources}</sources>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-assembly-plugin</artifactId>
          <executions>
            <execution>
              <id>sources</id>
              <phase>verify</phase>
              <goals>
                <goal>single</goal>
              </goals>
              <configuration>
                <descriptors>
                  <descriptor>${sources}/sources-jar.xml</descriptor>
                </descriptors>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar</goal>
              </goals>
              <configuration>
                <sourcepath>${sources}/main/java:${sources}/${spark.generation}/java:${sources}/${spark.era}/java</sourcepath>
                <sourceFileIncludes>io/evenkeel/api/*.java</sourceFileIncludes>
                <doclint>reference</doclint>
                <detectOfflineLinks>false</detectOfflineLinks>
                <quiet>true</quiet>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- In every module that inherits from this one, and not in this one. -->
      <id>extension-jar</id>
      <activation>
        <file>
          <missing>3.5</missing>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>entry-class</id>
                <goals>
                  <goal>compile</goal>
                </goals>
                <configuration>
                  <release>8</release>
                  <compileSourceRoots>${sources}/entry/java</compileSourceRoots>
                  <compilerArgs combine.children="append">
                    <arg>-Xlint:-options</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
