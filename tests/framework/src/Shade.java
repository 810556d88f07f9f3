package aeting.framework;

import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.graphics.Rect;
import java.util.ArrayList;
import java.util.List;

/** The notification shade: a row for the title, the text and each action of the app's notifications. */
final class Shade {
  static final String WINDOW = "com.android.systemui/NotificationShade";

  private static final int ROW_HEIGHT = 100;

  record Row(CharSequence text, Rect bounds, PendingIntent intent) {}

  private final AppProcess process;
  boolean isOpen;

  Shade(AppProcess process) {
    this.process = process;
  }

  List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    NotificationManager manager = process.context().getSystemService(NotificationManager.class);
    for (Notification posted : isOpen ? shadowOf(manager).getAllNotifications() : List.<Notification>of()) {
      add(rows, posted.extras.getCharSequence(Notification.EXTRA_TITLE), posted.contentIntent);
      add(rows, posted.extras.getCharSequence(Notification.EXTRA_TEXT), posted.contentIntent);
      for (int place = 0; posted.actions != null && place < posted.actions.length; place++) {
        add(rows, posted.actions[place].title, posted.actions[place].actionIntent);
      }
    }
    return rows;
  }

  private static void add(List<Row> rows, CharSequence text, PendingIntent intent) {
    int top = rows.size() * ROW_HEIGHT;
    rows.add(new Row(text, new Rect(0, top, Windows.size().x, top + ROW_HEIGHT), intent));
  }

  void tap(float x, float y) {
    List<Row> rows = rows();
    isOpen = false;
    for (Row row : rows) {
      try {
        if (row.intent != null && row.bounds.contains((int) x, (int) y)) {
          row.intent.send();
        }
      } catch (PendingIntent.CanceledException withdrawn) {
        // A tap on such a notification does nothing.
      }
    }
  }
}
