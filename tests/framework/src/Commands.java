package aeting.framework;

import android.content.ContentResolver;
import android.content.ContentValues;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;
import android.content.res.Resources;
import android.content.res.XmlResourceParser;
import android.net.Uri;
import android.os.ShellCommand;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.List;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;

/** The shell's commands that reach an app: `am`, `content` and `input`, with the refusals that the shell meets. */
final class Commands {
  private final AppProcess process;
  private final boolean isRoot;

  Commands(AppProcess process, boolean isRoot) {
    this.process = process;
    this.isRoot = isRoot;
  }

  /** The intent of an app's icon. */
  static Intent launcher(AppProcess process, String name) throws Refusal {
    Intent intent = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER).setPackage(name);
    ActivityInfo found = process.activities.resolve(intent);
    if (found == null) {
      throw new Refusal("** No activities found to run, monkey aborted.\n");
    }
    return intent.setPackage(null).setComponent(found.getComponentName());
  }

  String am(String verb, List<String> words) throws Refusal, IOException {
    Intent intent = intent(words);
    switch (verb) {
      case "start", "start-activity":
        return start(intent, words.contains("-W"));
      case "startservice", "start-service", "start-foreground-service", "stopservice", "stop-service":
        String said = "Starting service: " + intent + "\n";
        ServiceInfo service = process.services.resolve(intent);
        if (service == null) {
          throw new Refusal(said + "Error: Not found; no service started.\n");
        }
        if (!isRoot && (!service.exported || service.permission != null)) {
          String lacked = service.exported ? service.permission : "not exported from uid 10100";
          throw new Refusal(said + "Error: Requires permission " + lacked + "\n");
        }
        if (verb.startsWith("stop")) {
          boolean wasRunning = process.services.stop(intent);
          process.clock.settle();
          // Android's command fails even when it has stopped the service.
          throw new Refusal(wasRunning ? "Service stopped\n" : "Service not stopped: was not running.\n");
        }
        process.services.start(intent);
        process.clock.settle();
        return said;
      case "broadcast":
        if (!isRoot && isProtected(intent.getAction())) {
          throw denial(verb, "not allowed to send broadcast " + intent.getAction() + " from pid=1, uid=2000");
        }
        process.services.broadcast(intent, isRoot);
        process.clock.settle();
        return "Broadcasting: " + intent + "\nBroadcast completed: result=0\n";
      default:
        throw new Refusal("Unknown command: " + verb + "\n");
    }
  }

  private String start(Intent intent, boolean waits) throws Refusal {
    String said = "Starting: " + intent + "\n";
    ActivityInfo found = process.activities.resolve(intent);
    if (found == null && intent.getComponent() != null) {
      throw new Refusal(
          said + "Error type 3\nError: Activity class " + intent.getComponent().toShortString() + " does not exist.\n");
    }
    if (found == null) {
      throw new Refusal(said + "Error: Activity not started, unable to resolve " + intent + "\n");
    }
    if (!found.exported && !isRoot) {
      throw denial("start", "starting " + intent + " from null (pid=1, uid=2000) not exported from uid 10100");
    }
    process.activities.launch(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    process.clock.settle();
    return waits ? said + "Status: ok\nActivity: " + process.activities.window() + "\nComplete\n" : said;
  }

  /** Reads an intent's options with the framework's own parser. */
  private static Intent intent(List<String> words) throws Refusal {
    ShellCommand command =
        new ShellCommand() {
          @Override
          public int onCommand(String name) {
            return 0;
          }

          @Override
          public void onHelp() {}

          // Robolectric adds this to every class of the framework, in a way that the compiler does not see.
          @Override
          public Object $$robo$getData() {
            return null;
          }
        };
    command.init(null, null, null, null, words.toArray(String[]::new), 0);
    try {
      return Intent.parseCommandArgs(
          command,
          (option, rest) -> option.equals("--user") ? rest.getNextArg() != null : option.matches("-[WSD]"));
    } catch (URISyntaxException | IllegalArgumentException error) {
      throw new Refusal("Error: " + error.getMessage() + "\n");
    }
  }

  /** Whether the framework's manifest keeps a broadcast for the system. */
  private static boolean isProtected(String action) throws IOException {
    try (XmlResourceParser xml = Resources.getSystem().getAssets().openXmlResourceParser("AndroidManifest.xml")) {
      while (xml.next() != XmlPullParser.END_DOCUMENT) {
        boolean isEntry = xml.getEventType() == XmlPullParser.START_TAG && xml.getName().equals("protected-broadcast");
        if (isEntry && xml.getAttributeValue(0).equals(action)) {
          return true;
        }
      }
      return false;
    } catch (XmlPullParserException error) {
      throw new IOException(error);
    }
  }

  /** `content VERB --uri URI`, with no values or conditions. A provider's exception goes to its caller. */
  String content(String verb, List<String> words) throws Refusal {
    Uri uri = Uri.parse(words.get(words.indexOf("--uri") + 1));
    String failed = "Error while accessing provider:" + uri.getAuthority() + "\n";
    ProviderInfo provider = process.packages().resolveContentProvider(String.valueOf(uri.getAuthority()), 0);
    if (provider == null) {
      throw new Refusal(failed);
    }
    if (!provider.exported && !isRoot) {
      throw denial(verb, "opening provider " + provider.name + " that is not exported from UID 10100");
    }
    process.thread();
    ContentResolver resolver = process.context().getContentResolver();
    try {
      switch (verb) {
        case "query" -> resolver.query(uri, null, null, null, null);
        case "insert" -> resolver.insert(uri, new ContentValues());
        case "update" -> resolver.update(uri, new ContentValues(), null, null);
        case "delete" -> resolver.delete(uri, null, null);
        case "gettype" -> resolver.getType(uri);
        case "call" -> resolver.call(uri, words.get(words.indexOf("--method") + 1), null, null);
        default -> throw new Refusal("[ERROR] Unsupported operation: " + verb + "\n");
      }
    } catch (RuntimeException error) {
      throw new Refusal(failed + error + "\n");
    }
    process.clock.settle();
    return "";
  }

  String input(String verb, List<String> words) throws Refusal {
    float[] at = new float[words.size()];
    for (int place = 0; place < at.length; place++) {
      at[place] = words.get(place).matches("-?[\\d.]+") ? Float.parseFloat(words.get(place)) : 0;
    }
    if (verb.equals("tap") && at.length == 2) {
      process.windows.tap(at[0], at[1]);
    } else if (verb.equals("swipe") && at.length >= 4) {
      process.windows.swipe(at[0], at[1], at[2], at[3], at.length > 4 ? (long) at[4] : 300);
    } else if (verb.equals("keyevent")) {
      words.stream().filter(key -> !key.startsWith("--")).forEach(key -> process.windows.press(Automator.key(key)));
    } else if (verb.equals("text") && at.length == 1) {
      Node.roots(process).stream()
          .flatMap(Node::withDescendants)
          .filter(node -> node.info.isFocused() && node.info.isEditable())
          .forEach(
              field -> {
                Object before = field.info.isShowingHintText() ? "" : field.attributes.get("text");
                Automator.setText(field, before + words.get(0).replace("%s", " "));
              });
    } else {
      throw new Refusal("Error: Unknown command: " + verb + "\n");
    }
    process.clock.settle();
    return "";
  }

  private static Refusal denial(String verb, String why) {
    return new Refusal(
        "\nException occurred while executing '" + verb + "':\njava.lang.SecurityException: Permission Denial: " + why + "\n");
  }
}
