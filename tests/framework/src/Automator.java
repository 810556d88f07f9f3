package aeting.framework;

import android.graphics.Point;
import android.graphics.Rect;
import android.os.Build;
import android.os.Bundle;
import android.util.Xml;
import android.view.KeyEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import org.xmlpull.v1.XmlSerializer;

/** The calls of uiautomator2's server, answered from accessibility nodes and with input events. */
final class Automator {
  /** The time that passes at each look at the screen, so that a test which waits sees the app go on. */
  static final int LOOK_MILLISECONDS = 100;

  /** The time of one step of a swipe, as in UiAutomator. */
  private static final int STEP_MILLISECONDS = 5;

  /** The most swipes of a search in each direction, as in UiScrollable. */
  private static final int SWIPE_LIMIT = 30;

  private static final Set<String> NOT_ATTRIBUTES = Set.of("mask", "childOrSibling", "childOrSiblingSelector", "instance");

  private static final Map<String, String> KEYS =
      Map.of(
          "delete", "del", "recent", "app_switch", "center", "dpad_center",
          "left", "dpad_left", "right", "dpad_right", "up", "dpad_up", "down", "dpad_down");

  private final AppProcess process;

  Automator(AppProcess process) {
    this.process = process;
  }

  /** The result of a call, or null for one that is left to the simulator. */
  Object call(String method, JSONArray given) throws JSONException, IOException, Refusal {
    JSONObject selector = given.optJSONObject(0);
    switch (method) {
      case "exist":
        return waitFor(0, () -> !select(selector).isEmpty());
      case "waitForExists":
        return waitFor(given.optLong(1), () -> !select(selector).isEmpty());
      case "waitUntilGone":
        return waitFor(given.optLong(1), () -> select(selector).isEmpty());
      case "count":
        return select(selector).size();
      case "objInfo":
        return first(selector).describe();
      case "objInfoOfAllInstances":
        JSONArray all = new JSONArray();
        for (Node node : select(selector)) {
          all.put(node.describe());
        }
        return all;
      case "getText":
        return first(selector).attributes.get("text");
      case "dumpWindowHierarchy":
        process.clock.pass(LOOK_MILLISECONDS);
        return dump();
      case "deviceInfo":
        Point size = Windows.size();
        return new JSONObject(
            Map.of(
                "currentPackageName", process.activities.window().split("/")[0], "displayWidth", size.x,
                "displayHeight", size.y, "displayRotation", size.x < size.y ? 0 : 1,
                "naturalOrientation", size.x < size.y, "screenOn", true, "sdkInt", Build.VERSION.SDK_INT, "productName", "robolectric"));
      case "scrollTo":
        return scrollTo(selector, given.getJSONObject(1), given.optBoolean(2, true));
      case "scrollForward", "scrollBackward", "flingForward", "flingBackward":
        return scroll(selector, given.optBoolean(1, true), method.endsWith("Forward"));
      case "scrollToEnd", "scrollToBeginning", "flingToEnd", "flingToBeginning":
        scrollUntil(selector, given.optBoolean(1, true), method.endsWith("End"), () -> false);
        return true;
      default:
        if (!act(method, given)) {
          return null;
        }
        process.clock.settle();
        return true;
    }
  }

  private boolean act(String method, JSONArray given) throws JSONException, Refusal {
    float x = (float) given.optDouble(0);
    float y = (float) given.optDouble(1);
    switch (method) {
      case "click" -> process.windows.swipe(x, y, x, y, given.optLong(2, 50));
      case "swipe", "drag" ->
          process.windows.swipe(x, y, given.getInt(2), given.getInt(3), given.getInt(4) * STEP_MILLISECONDS);
      case "injectInputEvent" -> process.windows.touch(given.getInt(0), given.getInt(1), given.getInt(2));
      case "setText", "clearTextField" -> setText(first(given.getJSONObject(0)), given.isNull(1) ? "" : given.getString(1));
      case "pressKey" -> process.windows.press(key(KEYS.getOrDefault(given.getString(0), given.getString(0))));
      case "pressKeyCode" -> process.windows.press(given.getInt(0));
      case "setOrientation" -> process.activities.rotate(given.getString(0).matches("l.*|r.*"));
      case "openNotification" -> process.shade.isOpen = true;
      case "waitForIdle" -> {}
      default -> {
        return false;
      }
    }
    return true;
  }

  /** A key's code, from its number or its name. */
  static int key(String name) {
    if (name.matches("\\d+")) {
      return Integer.parseInt(name);
    }
    try {
      return KeyEvent.class.getField(name.toUpperCase(Locale.ROOT).replaceFirst("^(KEYCODE_)?", "KEYCODE_")).getInt(null);
    } catch (ReflectiveOperationException absent) {
      return KeyEvent.KEYCODE_UNKNOWN;
    }
  }

  static void setText(Node node, String text) {
    Bundle arguments = new Bundle();
    arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
    node.info.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments);
  }

  private boolean waitFor(long milliseconds, BooleanSupplier condition) {
    for (long left = milliseconds; left >= 0; left -= LOOK_MILLISECONDS) {
      if (condition.getAsBoolean()) {
        return true;
      }
      process.clock.pass(LOOK_MILLISECONDS);
    }
    return false;
  }

  private Node first(JSONObject selector) throws Refusal {
    return select(selector).stream()
        .findFirst()
        .orElseThrow(() -> new Refusal("androidx.test.uiautomator.UiObjectNotFoundException: " + selector));
  }

  private List<Node> select(JSONObject selector) {
    List<Node> roots = Node.roots(process);
    Collections.reverse(roots);
    List<Node> found = among(roots.stream().flatMap(Node::withDescendants), selector);
    JSONArray relations = selector.optJSONArray("childOrSibling");
    for (int link = 0; relations != null && link < relations.length(); link++) {
      boolean isChild = relations.optString(link).equals("child");
      Stream<Node> scopes = found.stream().map(node -> isChild || node.parent == null ? node : node.parent);
      JSONObject next = selector.optJSONArray("childOrSiblingSelector").optJSONObject(link);
      found = among(scopes.flatMap(Node::descendants).distinct(), next);
    }
    return found;
  }

  private static List<Node> among(Stream<Node> nodes, JSONObject selector) {
    Stream<Node> fitting =
        nodes.filter(
            node -> selector.keySet().stream().allMatch(key -> NOT_ATTRIBUTES.contains(key) || fits(node, key, selector)));
    return (selector.has("instance") ? fitting.skip(selector.optInt("instance")).limit(1) : fitting).toList();
  }

  /** As in UiSelector, a part of a text is compared in any case. */
  private static boolean fits(Node node, String key, JSONObject selector) {
    String name = key.replaceFirst("(Contains|Matches|StartsWith)$", "");
    String value = String.valueOf(node.attributes.get(name));
    String wanted = selector.optString(key);
    return switch (key.substring(name.length())) {
      case "Contains" -> value.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT));
      case "StartsWith" -> value.toLowerCase(Locale.ROOT).startsWith(wanted.toLowerCase(Locale.ROOT));
      case "Matches" -> Pattern.compile(wanted, Pattern.DOTALL).matcher(value).matches();
      default -> value.equals(wanted);
    };
  }

  private boolean scrollTo(JSONObject list, JSONObject wanted, boolean isVertical) throws Refusal {
    BooleanSupplier shows = () -> !select(wanted).isEmpty();
    return scrollUntil(list, isVertical, false, shows) || scrollUntil(list, isVertical, true, shows);
  }

  private boolean scrollUntil(JSONObject list, boolean isVertical, boolean isForward, BooleanSupplier isDone)
      throws Refusal {
    int swipes = 0;
    while (!isDone.getAsBoolean() && swipes < SWIPE_LIMIT && scroll(list, isVertical, isForward)) {
      swipes++;
    }
    return isDone.getAsBoolean();
  }

  /** Swipes slowly over the middle of a list, and tells whether that moved anything. */
  private boolean scroll(JSONObject list, boolean isVertical, boolean isForward) throws Refusal {
    Node before = first(list);
    Rect box = before.bounds;
    float reach = isForward ? 0.35f : -0.35f;
    float dx = isVertical ? 0 : box.width() * reach;
    float dy = isVertical ? box.height() * reach : 0;
    process.windows.drag(box.centerX() + dx, box.centerY() + dy, box.centerX() - dx, box.centerY() - dy);
    process.clock.settle();
    List<Node> after = select(list);
    return !after.isEmpty() && !contents(before).equals(contents(after.get(0)));
  }

  private static List<String> contents(Node list) {
    return list.descendants().map(node -> node.attributes.get("text") + node.bounds.toShortString()).toList();
  }

  private String dump() throws IOException {
    StringWriter text = new StringWriter();
    XmlSerializer xml = Xml.newSerializer();
    xml.setOutput(text);
    xml.startDocument("UTF-8", true);
    xml.startTag(null, "hierarchy").attribute(null, "rotation", Windows.size().x < Windows.size().y ? "0" : "1");
    for (Node root : Node.roots(process)) {
      root.dump(xml);
    }
    xml.endDocument();
    return text.toString();
  }
}
