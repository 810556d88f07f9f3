package aeting.framework;

import android.graphics.Point;
import android.graphics.Rect;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.accessibility.AccessibilityNodeInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.json.JSONException;
import org.json.JSONObject;
import org.xmlpull.v1.XmlSerializer;

/** A visible accessibility node, with its attributes under the names that a UiSelector has for them. */
final class Node {
  /** The attributes that a dump names otherwise. */
  private static final Map<String, String> IN_DUMPS =
      Map.of(
          "resourceId", "resource-id", "className", "class", "packageName", "package",
          "description", "content-desc", "longClickable", "long-clickable");

  final AccessibilityNodeInfo info;
  final Node parent;
  final List<Node> children = new ArrayList<>();
  final Map<String, Object> attributes = new LinkedHashMap<>();
  final Rect bounds = new Rect();

  /** The root of each window that can be reached, the uppermost last. */
  static List<Node> roots(AppProcess process) {
    List<Node> roots = new ArrayList<>();
    for (ViewRootImpl window : process.windows.reachable()) {
      View view = window.getView();
      AccessibilityNodeInfo info = view.createAccessibilityNodeInfo();
      info.setQueryFromAppProcessEnabled(view, true);
      // Only a query gives ids, and the views that a screen reader passes over.
      info.refresh();
      roots.add(0, new Node(info, null, 0, Windows.frame(window)));
    }
    if (roots.isEmpty()) {
      Point size = Windows.size();
      Node screen = ofSystem(process, "android.widget.FrameLayout", null, new Rect(0, 0, size.x, size.y), null);
      for (Shade.Row row : process.shade.rows()) {
        screen.children.add(ofSystem(process, "android.widget.TextView", row.text(), row.bounds(), screen));
      }
      roots.add(screen);
    }
    return roots;
  }

  /** A node of a window that is not the app's, and so has no view here. */
  private static Node ofSystem(AppProcess process, String type, CharSequence text, Rect bounds, Node parent) {
    AccessibilityNodeInfo info = new AccessibilityNodeInfo();
    info.setClassName(type);
    info.setPackageName(process.activities.window().split("/")[0]);
    info.setText(text);
    info.setEnabled(true);
    info.setBoundsInScreen(bounds);
    return new Node(info, parent, parent == null ? 0 : parent.children.size(), new Rect());
  }

  private Node(AccessibilityNodeInfo info, Node parent, int index, Rect window) {
    this.info = info;
    this.parent = parent;
    info.getBoundsInScreen(bounds);
    // The window manager would give the transformation that moves a node from its window to the screen.
    bounds.offset(window.left, window.top);
    attributes.put("index", index);
    attributes.put("text", Objects.toString(info.getText(), ""));
    attributes.put("resourceId", Objects.toString(info.getViewIdResourceName(), ""));
    attributes.put("className", Objects.toString(info.getClassName(), ""));
    attributes.put("packageName", Objects.toString(info.getPackageName(), ""));
    attributes.put("description", Objects.toString(info.getContentDescription(), ""));
    attributes.put("checkable", info.isCheckable());
    attributes.put("checked", info.isChecked());
    attributes.put("clickable", info.isClickable());
    attributes.put("enabled", info.isEnabled());
    attributes.put("focusable", info.isFocusable());
    attributes.put("focused", info.isFocused());
    attributes.put("scrollable", info.isScrollable());
    attributes.put("longClickable", info.isLongClickable());
    attributes.put("password", info.isPassword());
    attributes.put("selected", info.isSelected());
    for (int place = 0; place < info.getChildCount(); place++) {
      AccessibilityNodeInfo child = info.getChild(place, 0);
      if (child != null && child.isVisibleToUser()) {
        children.add(new Node(child, this, place, window));
      }
    }
  }

  /** The nodes below this one, in the order of a dump. */
  Stream<Node> descendants() {
    return children.stream().flatMap(Node::withDescendants);
  }

  Stream<Node> withDescendants() {
    return Stream.concat(Stream.of(this), descendants());
  }

  /** What uiautomator2 gives as an object's `info`. */
  JSONObject describe() throws JSONException {
    JSONObject box =
        new JSONObject(Map.of("left", bounds.left, "top", bounds.top, "right", bounds.right, "bottom", bounds.bottom));
    JSONObject described = new JSONObject(attributes);
    return described
        .put("resourceName", described.remove("resourceId"))
        .put("contentDescription", described.remove("description"))
        .put("childCount", info.getChildCount())
        .put("bounds", box)
        .put("visibleBounds", box);
  }

  void dump(XmlSerializer xml) throws IOException {
    xml.startTag(null, "node");
    for (Map.Entry<String, Object> attribute : attributes.entrySet()) {
      String value = attribute.getValue().toString().replaceAll("[\\p{Cntrl}&&[^\t\r\n]]", ".");
      xml.attribute(null, IN_DUMPS.getOrDefault(attribute.getKey(), attribute.getKey()), value);
    }
    xml.attribute(null, "bounds", bounds.toShortString());
    xml.attribute(null, "hint", Objects.toString(info.getHintText(), ""));
    for (Node child : children) {
      child.dump(xml);
    }
    xml.endTag(null, "node");
  }
}
