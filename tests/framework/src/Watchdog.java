package aeting.framework;

import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Throws ThreadDeath into a main thread that freezes. Time in which the host runs other programs does not count. */
final class Watchdog extends Thread {
  private static final long LIMIT = TimeUnit.SECONDS.toNanos(30);
  private static final long INTERVAL = TimeUnit.SECONDS.toNanos(1);

  private final Thread main = Thread.currentThread();
  private boolean isServing;
  private long processorTimeAtStart;
  private long timeBlocked;

  Watchdog() {
    setDaemon(true);
    start();
  }

  synchronized void setServing(boolean isServing) {
    this.isServing = isServing;
    processorTimeAtStart = processorTime();
    timeBlocked = 0;
  }

  @Override
  public void run() {
    while (true) {
      LockSupport.parkNanos(INTERVAL);
      check();
    }
  }

  @SuppressWarnings("removal")
  private synchronized void check() {
    timeBlocked += main.getState() == State.RUNNABLE ? 0 : INTERVAL;
    if (isServing && timeBlocked + processorTime() - processorTimeAtStart > LIMIT) {
      setServing(true);
      main.stop();
    }
  }

  private long processorTime() {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(main.getId());
  }
}
