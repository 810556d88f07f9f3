<!-- What the framework device runs on. `.ci/setup.d/framework.sh` downloads it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>aeting</groupId>
  <artifactId>framework-device</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.18.1</version>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all-instrumented</artifactId>
      <version>14-robolectric-10818077-i7</version>
    </dependency>
    <dependency>
      <groupId>de.femtopedia.dex2jar</groupId>
      <artifactId>dex-translator</artifactId>
      <version>2.4.38</version>
    </dependency>
  </dependencies>
</project>
