package aeting.framework;

import static org.robolectric.Shadows.shadowOf;

import android.os.Looper;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.robolectric.shadows.ShadowLooper;
import org.robolectric.shadows.ShadowSystemClock;
import org.robolectric.util.Util;

/** The app's time. It passes only when asked, a frame at a time, so a busy host does not change what an app does. */
final class Clock {
  private static final int FRAME_MILLISECONDS = 50;

  /** After an input, time passes until the screen has been still for this long. */
  private static final int STILL_MILLISECONDS = 400;

  /** How long a screen that keeps moving is waited for. */
  private static final int SETTLING_MILLISECONDS = 1500;

  /** The most messages of one frame. An app may post itself a message for ever. */
  private static final int MESSAGE_LIMIT = 500;

  /** How often the app's other threads are waited for, a millisecond each time, before the next input. */
  private static final int PATIENCE = 1500;

  private final AppProcess process;
  private int patience;

  Clock(AppProcess process) {
    this.process = process;
  }

  /** Lets time pass until the screen is still. */
  void settle() {
    patience = PATIENCE;
    int still = 0;
    for (int time = 0; time < SETTLING_MILLISECONDS && still < STILL_MILLISECONDS; time += FRAME_MILLISECONDS) {
      still = frame(FRAME_MILLISECONDS) ? 0 : still + FRAME_MILLISECONDS;
    }
  }

  void pass(long milliseconds) {
    patience = Math.max(patience, FRAME_MILLISECONDS);
    for (long left = milliseconds; left > 0; left -= FRAME_MILLISECONDS) {
      frame(Math.min(left, FRAME_MILLISECONDS));
    }
  }

  /** Tells whether anything was drawn. */
  private boolean frame(long milliseconds) {
    if (!process.isRunning()) {
      return false;
    }
    runMessages();
    while (patience > 0 && isAnotherThreadBusy()) {
      patience--;
      LockSupport.parkNanos(1_000_000);
    }
    ShadowSystemClock.advanceBy(Duration.ofMillis(milliseconds));
    process.services.deliverBroadcasts();
    runMessages();
    process.windows.updateFocus();
    return process.windows.draw();
  }

  private void runMessages() {
    ShadowLooper looper = shadowOf(Looper.getMainLooper());
    for (int count = 0; count < MESSAGE_LIMIT && !looper.isIdle(); count++) {
      looper.runOneTask();
    }
    if (process.failure != null) {
      Util.sneakyThrow(process.failure);
    }
  }

  private static boolean isAnotherThreadBusy() {
    Thread main = Thread.currentThread();
    Thread[] threads = new Thread[main.getThreadGroup().activeCount()];
    return Arrays.stream(threads, 0, main.getThreadGroup().enumerate(threads))
        .anyMatch(it -> it != main && it.getState() == Thread.State.RUNNABLE);
  }
}
