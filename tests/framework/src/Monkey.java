package aeting.framework;

import android.content.Intent;
import android.graphics.Point;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Monkey's kinds of events, with its default shares and its way of counting: a tap is two events, down and up. A seed
 * does not give the real one's events.
 */
final class Monkey {
  private static final Map<String, Integer> DEFAULT_PERCENTAGES =
      Map.of(
          "touch", 15, "motion", 10, "pinchzoom", 2, "trackball", 15, "nav", 25,
          "majornav", 15, "syskeys", 2, "appswitch", 2, "flip", 1, "anyevent", 13);

  private static final int[] ARROWS = {
    KeyEvent.KEYCODE_DPAD_UP, KeyEvent.KEYCODE_DPAD_DOWN, KeyEvent.KEYCODE_DPAD_LEFT, KeyEvent.KEYCODE_DPAD_RIGHT
  };

  /** Back is one of eight system keys. The others work the phone, and not the app. */
  private static final int SYSTEM_KEYS = 8;

  final boolean ignoresCrashes;
  final int count;
  int injected;

  private final Map<String, Double> percentages = new LinkedHashMap<>();
  private final Intent launcher;
  private final Random random;
  private final long throttle;

  Monkey(List<String> words, AppProcess process) throws Refusal {
    if (!words.get(words.size() - 1).matches("\\d+")) {
      throw new Refusal("** Error: Count not specified\n");
    }
    count = Integer.parseInt(words.get(words.size() - 1));
    launcher = Commands.launcher(process, option(words, "-p", process.app.name));
    ignoresCrashes = words.contains("--ignore-crashes");
    random = new Random(Long.parseLong(option(words, "-s", "0")));
    throttle = Long.parseLong(option(words, "--throttle", "0"));
    // The kinds that are not given share what is left, in the proportions of their defaults.
    List<String> kinds = DEFAULT_PERCENTAGES.keySet().stream().sorted().toList();
    kinds.forEach(kind -> percentages.put(kind, Double.parseDouble(option(words, "--pct-" + kind, "0"))));
    double left = 100 - percentages.values().stream().mapToDouble(it -> it).sum();
    List<String> free = kinds.stream().filter(kind -> !words.contains("--pct-" + kind)).toList();
    int defaults = free.stream().mapToInt(DEFAULT_PERCENTAGES::get).sum();
    free.forEach(kind -> percentages.put(kind, left * DEFAULT_PERCENTAGES.get(kind) / defaults));
  }

  private static String option(List<String> words, String name, String otherwise) {
    return words.contains(name) ? words.get(words.indexOf(name) + 1) : otherwise;
  }

  /** Makes one gesture or presses one key. The app is opened first, and again whenever it is left. */
  void step(AppProcess process) {
    process.activities.isConfined = true;
    if (injected == 0 || process.activities.window().equals(Activities.LAUNCHER)) {
      injected++;
      process.activities.launch(launcher);
      process.clock.settle();
      return;
    }
    Windows windows = process.windows;
    Point size = Windows.size();
    int x = random.nextInt(size.x);
    int y = random.nextInt(size.y);
    injected += 2;
    switch (kind()) {
      case "touch" -> windows.tap(x, y);
      case "motion", "pinchzoom" -> {
        windows.touch(MotionEvent.ACTION_DOWN, x, y);
        int dx = random.nextInt(101) - 50;
        int dy = random.nextInt(101) - 50;
        for (int moves = random.nextInt(10); moves > 0; moves--, injected++) {
          x = Math.max(0, Math.min(size.x, x + (int) (random.nextFloat() * dx)));
          y = Math.max(0, Math.min(size.y, y + (int) (random.nextFloat() * dy)));
          windows.touch(MotionEvent.ACTION_MOVE, x, y);
        }
        windows.touch(MotionEvent.ACTION_UP, x, y);
      }
      case "trackball" -> {
        injected += 8;
        long now = SystemClock.uptimeMillis();
        MotionEvent roll =
            MotionEvent.obtain(now, now, MotionEvent.ACTION_MOVE, random.nextInt(10) - 5, random.nextInt(10) - 5, 0);
        roll.setSource(InputDevice.SOURCE_TRACKBALL);
        windows.sendToFocus(roll);
      }
      case "nav" -> windows.press(ARROWS[random.nextInt(ARROWS.length)]);
      case "majornav" -> windows.press(random.nextBoolean() ? KeyEvent.KEYCODE_MENU : KeyEvent.KEYCODE_DPAD_CENTER);
      case "syskeys" -> windows.press(random.nextInt(SYSTEM_KEYS) == 0 ? KeyEvent.KEYCODE_BACK : KeyEvent.KEYCODE_MUTE);
      case "anyevent" -> windows.press(KeyEvent.KEYCODE_BACK + random.nextInt(KeyEvent.getMaxKeyCode() - KeyEvent.KEYCODE_BACK));
      default -> injected--;
    }
    process.clock.pass(Math.max(throttle, 1));
  }

  private String kind() {
    double drawn = random.nextDouble() * 100;
    for (Map.Entry<String, Double> share : percentages.entrySet()) {
      drawn -= share.getValue();
      if (drawn < 0) {
        return share.getKey();
      }
    }
    return "touch";
  }
}
