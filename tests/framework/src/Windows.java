package aeting.framework;

import android.graphics.Picture;
import android.graphics.Point;
import android.graphics.Rect;
import android.os.IBinder;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.WindowManager.LayoutParams;
import android.view.WindowManagerGlobal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.robolectric.shadows.ShadowDisplay;
import org.robolectric.util.ReflectionHelpers;

/** The window manager's part: which windows show, which has the focus, and which gets an input event. */
final class Windows {
  private static final int TAP_MILLISECONDS = 50;

  private final AppProcess process;
  private ViewRootImpl focused;
  private ViewRootImpl touched;
  private long downTime;

  Windows(AppProcess process) {
    this.process = process;
  }

  static Point size() {
    Point size = new Point();
    ShadowDisplay.getDefaultDisplay().getRealSize(size);
    return size;
  }

  /** The windows of the activity in front, the uppermost first. */
  private List<ViewRootImpl> showing() {
    List<ViewRootImpl> showing = new ArrayList<>();
    List<IBinder> owners = new ArrayList<>(Collections.singleton(process.activities.front()));
    List<ViewRootImpl> all = ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mRoots");
    for (ViewRootImpl root : List.copyOf(all)) {
      View view = root.getView();
      if (view != null && parameters(root).token != null && owners.contains(parameters(root).token)) {
        owners.add(view.getWindowToken());
        if (view.getVisibility() == View.VISIBLE && view.isAttachedToWindow()) {
          showing.add(0, root);
        }
      }
    }
    showing.sort(Comparator.comparing(root -> parameters(root).type == LayoutParams.TYPE_BASE_APPLICATION));
    return showing;
  }

  /** The windows that a finger can reach, the uppermost first. Accessibility reports no others. */
  List<ViewRootImpl> reachable() {
    List<ViewRootImpl> reachable = new ArrayList<>();
    for (ViewRootImpl root : showing()) {
      if (!has(root, LayoutParams.FLAG_NOT_TOUCHABLE)) {
        reachable.add(root);
        if (isModal(root)) {
          break;
        }
      }
    }
    return reachable;
  }

  void updateFocus() {
    ViewRootImpl next =
        showing().stream().filter(root -> !has(root, LayoutParams.FLAG_NOT_FOCUSABLE)).findFirst().orElse(null);
    if (next != focused) {
      if (focused != null && focused.getView() != null) {
        focused.windowFocusChanged(false);
      }
      if (next != null) {
        next.windowFocusChanged(true);
      }
      focused = next;
    }
  }

  /** Runs the drawing code of the windows that changed, which also moves scrollers on. No pixel is made. */
  boolean draw() {
    boolean hasDrawn = false;
    for (ViewRootImpl root : showing()) {
      View view = root.getView();
      if (view != null && view.isDirty() && !view.isLayoutRequested()) {
        Object attachment = ReflectionHelpers.getField(root, "mAttachInfo");
        ReflectionHelpers.setField(attachment, "mDrawingTime", SystemClock.uptimeMillis());
        Picture picture = new Picture();
        view.draw(picture.beginRecording(view.getWidth(), view.getHeight()));
        picture.endRecording();
        picture.close();
        hasDrawn = true;
      }
    }
    return hasDrawn;
  }

  void tap(float x, float y) {
    swipe(x, y, x, y, TAP_MILLISECONDS);
  }

  /** Moves a finger in a straight line. One that stays in place for long is a long tap. */
  void swipe(float x, float y, float toX, float toY, long milliseconds) {
    move(x, y, toX, toY, milliseconds);
    touch(MotionEvent.ACTION_UP, toX, toY);
  }

  /** A swipe that rests before the finger lifts, so that nothing is flung. */
  void drag(float x, float y, float toX, float toY) {
    move(x, y, toX, toY, 4 * TAP_MILLISECONDS);
    process.clock.pass(3 * TAP_MILLISECONDS);
    touch(MotionEvent.ACTION_MOVE, toX, toY);
    touch(MotionEvent.ACTION_UP, toX, toY);
  }

  private void move(float x, float y, float toX, float toY, long milliseconds) {
    int steps = x == toX && y == toY ? 1 : 8;
    touch(MotionEvent.ACTION_DOWN, x, y);
    for (int step = 1; step <= steps; step++) {
      process.clock.pass(Math.max(1, milliseconds / steps));
      if (steps > 1) {
        touch(MotionEvent.ACTION_MOVE, x + (toX - x) * step / steps, y + (toY - y) * step / steps);
      }
    }
  }

  void touch(int action, float x, float y) {
    if (action == MotionEvent.ACTION_UP && process.shade.isOpen) {
      process.shade.tap(x, y);
    }
    if (action == MotionEvent.ACTION_DOWN) {
      downTime = SystemClock.uptimeMillis();
      touched = null;
      for (ViewRootImpl root : reachable()) {
        if (isModal(root) || frame(root).contains((int) x, (int) y)) {
          touched = root;
          break;
        }
        if (has(root, LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH)) {
          touch(root, MotionEvent.ACTION_OUTSIDE, x, y);
        }
      }
    }
    if (touched != null && touched.getView() != null) {
      touch(touched, action, x, y);
    }
  }

  private void touch(ViewRootImpl root, int action, float x, float y) {
    MotionEvent event = MotionEvent.obtain(downTime, SystemClock.uptimeMillis(), action, x, y, 0);
    event.setSource(InputDevice.SOURCE_TOUCHSCREEN);
    event.offsetLocation(-frame(root).left, -frame(root).top);
    root.enqueueInputEvent(event);
  }

  void press(int key) {
    if (key == KeyEvent.KEYCODE_BACK && process.shade.isOpen) {
      process.shade.isOpen = false;
    } else if (key == KeyEvent.KEYCODE_HOME) {
      process.activities.goHome();
    } else if (key == KeyEvent.KEYCODE_BACK && process.activities.front() == null) {
      process.activities.leaveOtherApp();
    } else {
      long now = SystemClock.uptimeMillis();
      for (int action : new int[] {KeyEvent.ACTION_DOWN, KeyEvent.ACTION_UP}) {
        sendToFocus(
            new KeyEvent(now, now, action, key, 0, 0, KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD));
      }
    }
  }

  void sendToFocus(InputEvent event) {
    if (focused != null && focused.getView() != null) {
      focused.enqueueInputEvent(event);
    }
  }

  static Rect frame(ViewRootImpl root) {
    return ReflectionHelpers.getField(root, "mWinFrame");
  }

  private static LayoutParams parameters(ViewRootImpl root) {
    return (LayoutParams) root.getView().getLayoutParams();
  }

  private static boolean has(ViewRootImpl root, int flags) {
    return (parameters(root).flags & flags) != 0;
  }

  private static boolean isModal(ViewRootImpl root) {
    return !has(root, LayoutParams.FLAG_NOT_FOCUSABLE | LayoutParams.FLAG_NOT_TOUCH_MODAL);
  }
}
