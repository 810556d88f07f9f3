package aeting.framework;

import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.ActivityManager;
import android.app.ServiceStartArgs;
import android.content.ComponentName;
import android.content.Intent;
import android.content.ServiceConnection;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import android.content.pm.ParceledListSlice;
import android.content.pm.ResolveInfo;
import android.content.pm.ServiceInfo;
import android.os.Binder;
import android.os.Build;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.RemoteException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The system server's part in services, and in the receivers of the manifest. Robolectric serves the receivers that an
 * app registers. The framework calls the public methods.
 */
public final class Services {
  private static final int STATE = ActivityManager.PROCESS_STATE_SERVICE;

  private static final class Running {
    final IBinder token = new Binder();
    final List<ServiceConnection> connections = new ArrayList<>();
    ComponentName name;
    boolean isStarted;
    int lastStart;
    Intent boundWith;
    IBinder binder;
  }

  interface Remote {
    void call() throws RemoteException;
  }

  private final AppProcess process;
  private final Map<String, Running> running = new HashMap<>();

  Services(AppProcess process) {
    this.process = process;
  }

  /** Makes a call that could fail only between two real processes. */
  static void call(Remote remote) {
    try {
      remote.call();
    } catch (RemoteException error) {
      throw new IllegalStateException(error);
    }
  }

  ServiceInfo resolve(Intent intent) {
    ResolveInfo found = process.packages().resolveService(intent, PackageManager.GET_META_DATA);
    return found == null ? null : new ServiceInfo(found.serviceInfo);
  }

  private Running create(Intent intent) {
    ServiceInfo info = resolve(intent);
    if (info == null) {
      return null;
    }
    process.thread();
    if (!running.containsKey(info.name)) {
      Running service = new Running();
      service.name = info.getComponentName();
      running.put(info.name, service);
      info.applicationInfo = process.info();
      call(() -> process.thread().scheduleCreateService(service.token, info, null, STATE));
    }
    return running.get(info.name);
  }

  synchronized ComponentName start(Intent intent) {
    Running service = create(intent);
    if (service == null) {
      return null;
    }
    service.isStarted = true;
    ServiceStartArgs start = new ServiceStartArgs(false, ++service.lastStart, 0, new Intent(intent));
    call(() -> process.thread().scheduleServiceArgs(service.token, new ParceledListSlice<>(List.of(start))));
    return service.name;
  }

  synchronized boolean stop(Intent intent) {
    ServiceInfo info = resolve(intent);
    return info != null && stopServiceToken(info.getComponentName(), null, -1);
  }

  public synchronized boolean stopServiceToken(ComponentName name, IBinder token, int start) {
    Running service = running.get(name.getClassName());
    if (service == null || start >= 0 && start != service.lastStart) {
      return false;
    }
    service.isStarted = false;
    destroyIfUnused(service);
    return true;
  }

  synchronized boolean bind(Intent intent, ServiceConnection connection) {
    Running service = create(intent);
    if (service == null) {
      return false;
    }
    service.connections.add(connection);
    if (service.boundWith == null) {
      service.boundWith = new Intent(intent);
      call(() -> process.thread().scheduleBindService(service.token, service.boundWith, false, STATE, 0));
    }
    connect(service, connection);
    return true;
  }

  public synchronized void publishService(IBinder token, Intent intent, IBinder binder) {
    for (Running service : running.values()) {
      if (service.token == token) {
        service.binder = binder;
        service.connections.forEach(connection -> connect(service, connection));
      }
    }
  }

  private void connect(Running service, ServiceConnection connection) {
    if (service.binder != null) {
      new Handler(Looper.getMainLooper()).post(() -> connection.onServiceConnected(service.name, service.binder));
    }
  }

  synchronized void unbind(ServiceConnection connection) {
    for (Running service : List.copyOf(running.values())) {
      if (service.connections.removeIf(it -> it == connection) && service.connections.isEmpty()) {
        call(() -> process.thread().scheduleUnbindService(service.token, service.boundWith));
        destroyIfUnused(service);
      }
    }
  }

  private void destroyIfUnused(Running service) {
    if (!service.isStarted && service.connections.isEmpty()) {
      running.remove(service.name.getClassName());
      call(() -> process.thread().scheduleStopService(service.token));
    }
  }

  /** Sends a broadcast from outside the app. Only the system's reach unexported receivers. */
  void broadcast(Intent intent, boolean isSystem) {
    deliverBroadcasts();
    process.context().sendBroadcast(intent);
    shadowOf(process.context()).clearBroadcastIntents();
    deliver(intent, isSystem);
  }

  /** Hands the broadcasts that the app has sent to the receivers of its manifest. */
  void deliverBroadcasts() {
    List<Intent> sent = List.copyOf(shadowOf(process.context()).getBroadcastIntents());
    shadowOf(process.context()).clearBroadcastIntents();
    sent.forEach(intent -> deliver(intent, true));
  }

  private void deliver(Intent intent, boolean reachesUnexported) {
    boolean isExplicit =
        intent.getComponent() != null
            || intent.getPackage() != null
            || (intent.getFlags() & Intent.FLAG_RECEIVER_INCLUDE_BACKGROUND) != 0;
    if (!isExplicit && process.info().targetSdkVersion >= Build.VERSION_CODES.O) {
      return;
    }
    for (ResolveInfo found : process.packages().queryBroadcastReceivers(intent, PackageManager.GET_META_DATA)) {
      ActivityInfo info = new ActivityInfo(found.activityInfo);
      if (info.exported || reachesUnexported) {
        process.thread();
        info.applicationInfo = process.info();
        Intent addressed = new Intent(intent).setComponent(info.getComponentName());
        call(
            () ->
                process.thread().scheduleReceiver(
                    addressed, info, null, Activity.RESULT_OK, null, null, false, true, 0, STATE, -1, null));
      }
    }
  }
}
