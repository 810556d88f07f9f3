package aeting.framework;

import android.content.Intent;
import com.google.common.base.Throwables;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONObject;
import org.robolectric.internal.AndroidSandbox;

/** Answers the simulator's requests, a line of JSON each, in the protocol of docs/framework-device.md. */
public final class Device implements Runnable {
  private static final String MONKEY = "com.android.commands.monkey";
  private static final String MONKEY_PID = "4999";

  /** The result of a command that is still running. */
  private static final Object PENDING = new Object();

  private final AndroidSandbox sandbox;
  private final PrintStream answers;
  private final Map<String, Installed> apps = new HashMap<>();
  private Logcat log;

  /** The app that was last installed or named. */
  private Installed app;

  private AppProcess process;
  private Monkey monkey;

  public Device(AndroidSandbox sandbox, PrintStream answers) {
    this.sandbox = sandbox;
    this.answers = answers;
  }

  @Override
  public void run() {
    Thread.currentThread().setContextClassLoader(Device.class.getClassLoader());
    log = new Logcat();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          if (!AppProcess.isLeftOver()) {
            AppProcess.current.failure = error;
          }
        });
    Watchdog watchdog = new Watchdog();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try {
      for (String line; (line = requests.readLine()) != null; ) {
        System.err.println(line);
        watchdog.setServing(true);
        JSONObject answer = answer(new JSONObject(line)).put("log", log.take());
        watchdog.setServing(false);
        answers.write((answer + "\n").getBytes(StandardCharsets.UTF_8));
        answers.flush();
      }
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }

  private JSONObject answer(JSONObject request) throws Exception {
    try {
      Object result = serve(request);
      return result == PENDING ? new JSONObject().put("pending", true) : new JSONObject().putOpt("result", result);
    } catch (Refusal refusal) {
      return new JSONObject().put("error", refusal.getMessage());
    } catch (RuntimeException | Error error) {
      if (process == null || !process.isRunning()) {
        throw error;
      }
      return crash(request, error);
    }
  }

  /** Reports an uncaught exception as Android does, and ends the process. */
  private JSONObject crash(JSONObject request, Throwable error) throws Exception {
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    // Android's frames name no loader or module, and its methods do not have Robolectric's prefix.
    String stack = trace.toString().replaceAll("(?m)^(\\s+at )[\\w.]+//?|\\$\\$robo\\$\\$\\w+\\$", "$1").strip();
    Throwable cause = Throwables.getRootCause(error);
    boolean hasExited = cause instanceof Confinement.Exit;
    if (cause instanceof ThreadDeath) {
      String report = "ANR in " + app.name + "\nPID: " + process.pid + "\nReason: Input dispatching timed out";
      log.add(Logcat.SYSTEM_PID, "E", "ActivityManager", report);
    } else if (!hasExited) {
      String heading = "FATAL EXCEPTION: main\nProcess: " + app.name + ", PID: " + process.pid + "\n";
      log.add(process.pid, "E", "AndroidRuntime", heading + stack);
    }
    kill();
    if (request.has("resume") && monkey != null) {
      if (hasExited || monkey.ignoresCrashes) {
        return new JSONObject().put("pending", true);
      }
      String report = "// CRASH: " + app.name + "\n" + stack.replaceAll("(?m)^", "// ");
      return new JSONObject().put("error", report + "\n** Monkey aborted due to error.\n" + endMonkey());
    }
    // The input was delivered. A call that only looks is answered from the screen that is left.
    boolean looks = request.optString("call").matches("exist|wait.*|count|objInfo.*|getText|dump.*");
    return looks ? answer(request) : new JSONObject().put("result", request.has("call") ? true : "");
  }

  /** The result of a request, or null for one that is left to the simulator. */
  private Object serve(JSONObject request) throws Exception {
    if (request.has("install")) {
      kill();
      String name = request.getString("package");
      app = new Installed(name, Path.of(request.getString("install")), apps.get(name));
      apps.put(name, app);
      // Loading Android takes seconds, for which an install has more time than a test's first command.
      process();
      return "";
    }
    if (app == null) {
      return null;
    }
    if (request.has("call")) {
      JSONArray parameters = request.optJSONArray("params");
      return new Automator(process()).call(request.getString("call"), parameters == null ? new JSONArray() : parameters);
    }
    if (request.has("broadcast")) {
      process().services.broadcast(new Intent(request.getString("broadcast")), true);
      process.clock.settle();
      return "";
    }
    if (request.has("resume")) {
      return resumeMonkey();
    }
    List<String> words = new ArrayList<>();
    for (int place = 0; place < request.getJSONArray("shell").length(); place++) {
      words.add(request.getJSONArray("shell").getString(place));
    }
    return words.size() < 2 ? null : shell(words, request.optBoolean("root"));
  }

  private Object shell(List<String> given, boolean isRoot) throws Exception {
    String line = String.join(" ", given);
    String last = given.get(given.size() - 1);
    boolean isCmd = line.matches("(?s)cmd (activity|package) .+");
    String program = isCmd ? given.get(1).charAt(0) + "m" : given.get(0);
    String verb = given.get(isCmd ? 2 : 1);
    List<String> words = given.subList(isCmd ? 3 : 2, given.size());
    switch (program + " " + verb) {
      case "am force-stop", "am kill", "pm clear", "pm uninstall":
        return end(last, verb);
      case "pm resolve-activity":
        choose(words);
        return Commands.launcher(process(), last).getComponent().flattenToShortString() + "\n";
      case "dumpsys window", "dumpsys activity":
        return last.equals("policy") ? null : focus();
      case "cmd statusbar":
        if (last.matches("expand-notifications|collapse")) {
          process().shade.isOpen = !last.equals("collapse");
        }
        return null;
      case "wm size":
        process();
        return "Physical size: " + Windows.size().x + "x" + Windows.size().y + "\n";
      case "settings put":
        if (line.startsWith("settings put system user_rotation")) {
          process().activities.rotate(last.matches("[13]"));
          process.clock.settle();
        }
        return null;
      default:
    }
    switch (program) {
      case "am":
        choose(words);
        if (words.contains("-S")) {
          stop();
        }
        return new Commands(process(), isRoot).am(verb, words);
      case "content":
        return new Commands(process(), isRoot).content(verb, words);
      case "input":
        return new Commands(process(), isRoot).input(verb, words);
      case "monkey":
        choose(given);
        monkey = new Monkey(given, process());
        return PENDING;
      case "pidof":
        boolean runs = process != null && process.isRunning() && last.equals(app.name);
        return runs ? process.pid + "\n" : monkey != null && last.equals(MONKEY) ? MONKEY_PID + "\n" : "";
      case "kill":
        if (monkey != null && last.equals(MONKEY_PID)) {
          endMonkey();
        }
        return "";
      default:
        return null;
    }
  }

  /** The lines in which `dumpsys` names the window that shows. */
  private String focus() throws IOException {
    process().clock.pass(Automator.LOOK_MILLISECONDS);
    return """
          mCurrentFocus=Window{1 u0 %1$s}
          mFocusedApp=ActivityRecord{1 u0 %1$s t1}
          mResumedActivity: ActivityRecord{1 u0 %1$s t1}
          ACTIVITY %1$s 1 pid=%2$d
        """
        .formatted(process.activities.window(), process.pid);
  }

  /** Stops an app, and clears or removes it. The simulator does the same to its own record, and answers. */
  private Object end(String name, String verb) throws Exception {
    if (name.equals(app.name)) {
      stop();
    }
    if (apps.containsKey(name) && verb.equals("clear")) {
      apps.get(name).clearData();
    }
    if (verb.equals("uninstall") && apps.remove(name) == app) {
      kill();
      app = apps.values().stream().findAny().orElse(null);
    }
    return null;
  }

  private Object resumeMonkey() throws Exception {
    if (monkey == null) {
      throw new Refusal("Terminated\n");
    }
    if (monkey.injected >= monkey.count) {
      return endMonkey();
    }
    monkey.step(process());
    return PENDING;
  }

  private String endMonkey() {
    String said = "Events injected: " + Math.min(monkey.injected, monkey.count) + "\n";
    monkey = null;
    if (process != null) {
      process.activities.isConfined = false;
    }
    return said;
  }

  /** Turns to the app that a command names, if it is another than the present one. */
  private void choose(List<String> words) throws Exception {
    for (String word : words) {
      Installed named = apps.get(word.replaceFirst("(?s)/.*", ""));
      if (named != null && named != app) {
        kill();
        app = named;
      }
    }
  }

  @SuppressWarnings("removal")
  private AppProcess process() throws IOException {
    if (process == null) {
      process = new AppProcess(sandbox.getTestEnvironment(), app, log);
      System.setSecurityManager(new Confinement());
    }
    return process;
  }

  /** Ends the app's process. One in which the app has not started yet is kept, since setting up another takes time. */
  private void stop() throws ClassNotFoundException {
    if (process != null && process.isRunning()) {
      kill();
    }
  }

  private void kill() throws ClassNotFoundException {
    if (process != null) {
      process.kill();
      process = null;
    }
  }
}
