package aeting.framework;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.json.JSONArray;

/** The lines that were logged since the last answer. Robolectric prints each here as `I/tag: message`. */
final class Logcat extends PrintStream {
  static final int SYSTEM_PID = 1000;

  private JSONArray entries = new JSONArray();

  Logcat() {
    super(OutputStream.nullOutputStream());
  }

  @Override
  public void println(String line) {
    AppProcess process = AppProcess.current;
    int colon = line.indexOf(": ");
    if (colon >= 2 && line.charAt(1) == '/' && process.isRunning() && !AppProcess.isLeftOver()) {
      add(process.pid, line.substring(0, 1), line.substring(2, colon), line.substring(colon + 2));
    }
  }

  synchronized void add(int pid, String priority, String tag, String message) {
    System.err.println(priority + "/" + tag + ": " + message);
    entries.put(new JSONArray(List.of(pid, priority, tag, message)));
  }

  synchronized JSONArray take() {
    JSONArray taken = entries;
    entries = new JSONArray();
    return taken;
  }
}
