package aeting.framework;

import android.app.Activity;
import android.app.ActivityManager;
import android.app.IActivityClientController;
import android.app.IApplicationThread;
import android.app.IRequestFinishCallback;
import android.app.ProfilerInfo;
import android.app.ResultInfo;
import android.app.servertransaction.ActivityConfigurationChangeItem;
import android.app.servertransaction.ActivityLifecycleItem;
import android.app.servertransaction.ActivityRelaunchItem;
import android.app.servertransaction.ActivityResultItem;
import android.app.servertransaction.ClientTransaction;
import android.app.servertransaction.ClientTransactionItem;
import android.app.servertransaction.ConfigurationChangeItem;
import android.app.servertransaction.DestroyActivityItem;
import android.app.servertransaction.LaunchActivityItem;
import android.app.servertransaction.NewIntentItem;
import android.app.servertransaction.PauseActivityItem;
import android.app.servertransaction.ResumeActivityItem;
import android.app.servertransaction.StopActivityItem;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.content.res.Configuration;
import android.content.res.Resources;
import android.os.Binder;
import android.os.Bundle;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.RemoteException;
import android.util.MergedConfiguration;
import android.view.Display;
import com.android.internal.content.ReferrerIntent;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadows.ShadowDisplayManager;

/**
 * The system server's stack of activities, in one task. The framework calls the public methods, and the stack answers
 * with the transactions that the real server sends, which the real ActivityThread carries out.
 */
public final class Activities {
  static final String LAUNCHER = "com.android.launcher3/com.android.launcher3.Launcher";

  /** What shows when the app starts an activity of another app. */
  private static final String OTHER_APP = "android/com.android.internal.app.ResolverActivity";

  private static final class Entry {
    final IBinder token = new Binder();
    final List<ClientTransactionItem> undelivered = new ArrayList<>();
    /** Null for another app's activity. */
    ActivityInfo info;
    Intent intent;
    Entry caller;
    String resultWho;
    int requestCode;
    boolean isLaunched;
    Configuration configuration;
  }

  private final AppProcess process;
  private final List<Entry> stack = new ArrayList<>();
  private final List<Entry> finished = new ArrayList<>();
  private Entry resumed;
  private boolean isInBackground;
  private int configurationNumber = 1;

  /** Whether other apps' activities are refused, as Monkey has it. */
  boolean isConfined;

  Activities(AppProcess process) {
    this.process = process;
  }

  /** The window that shows, as `package/class`. */
  synchronized String window() {
    if (process.shade.isOpen) {
      return Shade.WINDOW;
    }
    Entry top = top();
    return top == null ? LAUNCHER : top.info == null ? OTHER_APP : top.info.packageName + "/" + top.info.name;
  }

  /** The token of the app's activity that is in front, if one is and the shade does not cover it. */
  synchronized IBinder front() {
    return resumed == null || resumed.info == null || process.shade.isOpen ? null : resumed.token;
  }

  private Entry top() {
    return stack.isEmpty() || isInBackground ? null : stack.get(stack.size() - 1);
  }

  private Entry find(IBinder token) {
    return stack.stream().filter(entry -> entry.token == token).findFirst().orElse(null);
  }

  /** The app's activity that an intent is for, if any. */
  ActivityInfo resolve(Intent intent) {
    int flags = PackageManager.GET_META_DATA | (intent.getPackage() == null ? PackageManager.MATCH_DEFAULT_ONLY : 0);
    for (ResolveInfo found : process.packages().queryIntentActivities(intent, flags)) {
      if (found.activityInfo.packageName.equals(process.app.name)) {
        return new ActivityInfo(found.activityInfo);
      }
    }
    return null;
  }

  /** Starts an activity from outside the app. The launcher's intent brings back a task that it started. */
  synchronized void launch(Intent intent) {
    process.thread();
    isInBackground = process.shade.isOpen = false;
    boolean clears = (intent.getFlags() & Intent.FLAG_ACTIVITY_CLEAR_TASK) != 0;
    if (!clears && !stack.isEmpty() && intent.hasCategory(Intent.CATEGORY_LAUNCHER)) {
      stack.removeIf(entry -> entry.info == null);
      if (stack.get(0).info.name.equals(resolve(intent).name)) {
        update();
        return;
      }
    }
    startActivity(null, null, null, intent, null, null, null, -1, 0, null, null);
  }

  synchronized void goHome() {
    isInBackground = true;
    update();
  }

  /** Back, while another app's activity is in front. */
  synchronized void leaveOtherApp() {
    if (top() != null && top().info == null) {
      finishActivity(top().token, Activity.RESULT_CANCELED, null, 0);
    }
  }

  synchronized void rotate(boolean isLandscape) {
    String orientation = isLandscape ? "+land" : "+port";
    ShadowDisplayManager.changeDisplay(Display.DEFAULT_DISPLAY, orientation);
    RuntimeEnvironment.setQualifiers(orientation);
    configurationNumber++;
    if (process.isRunning()) {
      send(null, ConfigurationChangeItem.obtain(configuration(), 0), null);
      update();
    }
  }

  public synchronized int startActivity(
      IApplicationThread thread, String callingPackage, String feature, Intent sent, String type, IBinder from,
      String resultWho, int requestCode, int startFlags, ProfilerInfo profiler, Bundle options) {
    Entry entry = new Entry();
    entry.intent = new Intent(sent);
    entry.info = resolve(sent);
    entry.caller = requestCode >= 0 ? find(from) : null;
    entry.resultWho = resultWho;
    entry.requestCode = requestCode;
    Entry source = find(from);
    if ((sent.getFlags() & Intent.FLAG_ACTIVITY_FORWARD_RESULT) != 0 && source != null) {
      entry.caller = source.caller;
      entry.resultWho = source.resultWho;
      entry.requestCode = source.requestCode;
      source.caller = null;
    }
    if (PackageManager.ACTION_REQUEST_PERMISSIONS.equals(sent.getAction())) {
      String[] names = sent.getStringArrayExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES);
      entry.intent.putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_RESULTS, new int[names.length]);
      giveResult(entry, Activity.RESULT_OK, entry.intent);
    } else if (entry.info != null) {
      entry.info.applicationInfo = process.info();
      entry.intent.setComponent(new ComponentName(entry.info.packageName, entry.info.name));
      push(entry);
    } else if (sent.getComponent() != null && sent.getComponent().getPackageName().equals(process.app.name)) {
      return ActivityManager.START_CLASS_NOT_FOUND;
    } else if (isConfined) {
      giveResult(entry, Activity.RESULT_CANCELED, null);
    } else {
      stack.add(entry);
    }
    update();
    return ActivityManager.START_SUCCESS;
  }

  public int startActivities(
      IApplicationThread thread, String callingPackage, String feature, Intent[] intents, String[] types,
      IBinder from, Bundle options, int user) {
    for (Intent intent : intents) {
      startActivity(thread, callingPackage, feature, intent, null, from, null, -1, 0, null, options);
    }
    return ActivityManager.START_SUCCESS;
  }

  /** Adds an activity, or hands its intent to the one that is there, as its flags and launch mode have it. */
  private void push(Entry entry) {
    int flags = entry.intent.getFlags();
    boolean isSingle = entry.info.launchMode >= ActivityInfo.LAUNCH_SINGLE_TASK;
    boolean reuses =
        entry.info.launchMode != ActivityInfo.LAUNCH_MULTIPLE || (flags & Intent.FLAG_ACTIVITY_SINGLE_TOP) != 0;
    if ((flags & Intent.FLAG_ACTIVITY_CLEAR_TASK) != 0) {
      finishFrom(0);
    }
    Entry same =
        stack.stream()
            .filter(it -> it.info != null && it.info.name.equals(entry.info.name))
            .reduce(null, (earlier, later) -> later);
    if (same != null && (isSingle || (flags & Intent.FLAG_ACTIVITY_CLEAR_TOP) != 0)) {
      finishFrom(stack.indexOf(same) + (reuses ? 1 : 0));
    } else if (same != null && (flags & Intent.FLAG_ACTIVITY_REORDER_TO_FRONT) != 0) {
      stack.remove(same);
      stack.add(same);
      reuses = true;
    }
    if (reuses && same != null && same == top()) {
      same.undelivered.add(NewIntentItem.obtain(List.of(new ReferrerIntent(entry.intent, null)), false));
    } else {
      stack.add(entry);
    }
  }

  private void finishFrom(int place) {
    while (stack.size() > place) {
      finishActivity(stack.get(stack.size() - 1).token, Activity.RESULT_CANCELED, null, 0);
    }
  }

  private void giveResult(Entry entry, int code, Intent data) {
    if (entry.caller != null) {
      ResultInfo result = new ResultInfo(entry.resultWho, entry.requestCode, code, data);
      entry.caller.undelivered.add(ActivityResultItem.obtain(List.of(result)));
    }
  }

  public synchronized boolean finishActivity(IBinder token, int code, Intent data, int finishesTask) {
    Entry entry = find(token);
    if (entry != null) {
      stack.remove(entry);
      finished.add(entry);
      giveResult(entry, code, data);
      update();
    }
    return true;
  }

  public synchronized boolean finishActivityAffinity(IBinder token) {
    for (Entry entry : List.copyOf(stack.subList(0, stack.indexOf(find(token)) + 1))) {
      finishActivity(entry.token, Activity.RESULT_CANCELED, null, 0);
    }
    return true;
  }

  public void onBackPressed(IBinder token, IRequestFinishCallback callback) throws RemoteException {
    callback.requestFinish();
  }

  public synchronized boolean navigateUpTo(IBinder token, Intent parent, String type, int code, Intent data) {
    finishActivity(token, code, data, 0);
    launch(new Intent(parent).addFlags(Intent.FLAG_ACTIVITY_CLEAR_TOP));
    return true;
  }

  public boolean moveActivityTaskToBack(IBinder token, boolean evenIfNotRoot) {
    goHome();
    return true;
  }

  public synchronized int getTaskForActivity(IBinder token, boolean onlyRoot) {
    return onlyRoot && stack.indexOf(find(token)) != 0 ? -1 : 1;
  }

  public synchronized ComponentName getCallingActivity(IBinder token) {
    Entry entry = find(token);
    return entry == null || entry.caller == null ? null : entry.caller.intent.getComponent();
  }

  private void update() {
    new Handler(Looper.getMainLooper()).post(this::showTop);
  }

  /** Pauses what was in front, resumes the top of the stack, and then stops or destroys what it replaced. */
  private synchronized void showTop() {
    Entry top = top();
    Entry before = resumed;
    if (top != before || top != null && (!top.undelivered.isEmpty() || changesFor(top) != 0)) {
      resumed = top;
      if (before != null && before.isLaunched) {
        send(before, null, PauseActivityItem.obtain(finished.contains(before), false, 0, false, false));
      }
      if (top != null && top.info != null) {
        resume(top);
      }
      if (before != top && stack.contains(before) && before.isLaunched) {
        send(before, null, StopActivityItem.obtain(0));
      }
    }
    finished.stream().filter(it -> it.isLaunched).forEach(it -> send(it, null, DestroyActivityItem.obtain(true, 0)));
    finished.clear();
  }

  private void resume(Entry entry) {
    Configuration now = configuration();
    int changes = changesFor(entry);
    entry.configuration = now;
    ClientTransactionItem first = null;
    if (!entry.isLaunched) {
      entry.isLaunched = true;
      process.log.add(Logcat.SYSTEM_PID, "I", "ActivityTaskManager", "Displayed " + window());
      first =
          LaunchActivityItem.obtain(
              entry.intent, System.identityHashCode(entry), entry.info, now, new Configuration(), 0, null, null,
              ActivityManager.PROCESS_STATE_TOP, null, null, null, null, null, true, null, new Binder(),
              Shadows.served(IActivityClientController.class, this), new Binder(), false, null);
    } else if ((changes & ~entry.info.getRealConfigChanged()) != 0) {
      first = ActivityRelaunchItem.obtain(null, null, changes, new MergedConfiguration(now, new Configuration()), false);
    } else if (changes != 0) {
      first = ActivityConfigurationChangeItem.obtain(now);
    }
    send(entry, first, null);
    entry.undelivered.forEach(item -> send(entry, item, null));
    entry.undelivered.clear();
    send(entry, null, ResumeActivityItem.obtain(true, false));
  }

  private int changesFor(Entry entry) {
    return entry.isLaunched ? entry.configuration.diffPublicOnly(configuration()) : 0;
  }

  private Configuration configuration() {
    Configuration configuration = new Configuration(Resources.getSystem().getConfiguration());
    configuration.seq = configurationNumber;
    return configuration;
  }

  private void send(Entry entry, ClientTransactionItem callback, ActivityLifecycleItem state) {
    ClientTransaction transaction = ClientTransaction.obtain(process.thread(), entry == null ? null : entry.token);
    if (callback != null) {
      transaction.addCallback(callback);
    }
    transaction.setLifecycleStateRequest(state);
    Services.call(transaction::schedule);
  }
}
