package aeting.framework;

import android.content.pm.PackageParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.robolectric.manifest.AndroidManifest;
import org.robolectric.shadows.ShadowPackageParser;

/** An installed app: its APK, its code and the folder of its data. */
final class Installed {
  final String name;
  final Path apk;
  final Code code;
  Path data;
  private PackageParser.Package parsed;

  /** An update keeps the data of the `earlier` build. */
  Installed(String name, Path source, Installed earlier) throws IOException {
    this.name = name;
    apk = Files.copy(source, Files.createTempDirectory("app").resolve("base.apk"));
    code = new Code(apk);
    data = earlier == null ? Files.createTempDirectory("data") : earlier.data;
  }

  void clearData() throws IOException {
    data = Files.createTempDirectory("data");
  }

  /** The manifest as Android's own parser reads it, which works once the environment is set up. */
  PackageParser.Package parsed() {
    if (parsed == null) {
      parsed = ShadowPackageParser.callParsePackage(apk);
    }
    return parsed;
  }

  AndroidManifest manifest() {
    return new AndroidManifest(null, null, null, null, name, apk) {
      @Override
      public int getTargetSdkVersion() {
        return parsed().applicationInfo.targetSdkVersion;
      }
    };
  }
}
