package aeting.framework;

import android.app.ActivityManager;
import android.app.ActivityTaskManager;
import android.app.ActivityThread;
import android.app.IActivityManager;
import android.app.IActivityTaskManager;
import android.app.LoadedApk;
import android.app.SearchManager;
import android.app.SearchableInfo;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.content.res.Resources;
import android.graphics.Canvas;
import android.graphics.RenderNode;
import android.media.MediaScannerConnection;
import android.os.Build;
import android.os.Environment;
import android.view.ViewConfiguration;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowActivityManager;
import org.robolectric.shadows.ShadowActivityThread;
import org.robolectric.shadows.ShadowContextImpl;
import org.robolectric.shadows.ShadowEnvironment;
import org.robolectric.shadows.ShadowMediaScannerConnection;
import org.robolectric.shadows.ShadowNativeCanvas;
import org.robolectric.shadows.ShadowResources;
import org.robolectric.shadows.ShadowSearchManager;
import org.robolectric.shadows.ShadowViewConfiguration;
import org.robolectric.util.ReflectionHelpers;

/**
 * Our stand-ins. They lead the framework's calls of the system server to {@link Activities} and {@link Services}, and
 * mend the places where Robolectric differs from Android 14.
 */
public final class Shadows {
  /** An interface whose calls go to the server's methods of the same name, and otherwise do nothing. */
  static <T> T served(Class<T> type, Object server) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, called, arguments) -> {
              try {
                Method method = server.getClass().getMethod(called.getName(), called.getParameterTypes());
                return method.invoke(server, arguments);
              } catch (NoSuchMethodException absent) {
                return ReflectionHelpers.defaultValueForType(called.getReturnType().getName());
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            }));
  }

  @Implements(LoadedApk.class)
  public static class OfLoadedApk {
    @Implementation
    protected ClassLoader getClassLoader() {
      return AppProcess.current.loader;
    }

    @Implementation
    protected void initializeJavaContextClassLoader() {}

    @Implementation
    protected ClassLoader getSplitClassLoader(String split) {
      return getClassLoader();
    }
  }

  @Implements(ActivityThread.class)
  public static class OfActivityThread extends ShadowActivityThread {
    /** Robolectric's resources cannot list their configurations. */
    @Implementation
    protected void reportSizeConfigurations(ActivityThread.ActivityClientRecord activity) {}
  }

  @Implements(ActivityTaskManager.class)
  public static class OfActivityTaskManager {
    @Implementation
    protected static IActivityTaskManager getService() {
      return served(IActivityTaskManager.class, AppProcess.current.activities);
    }
  }

  @Implements(ActivityManager.class)
  public static class OfActivityManager extends ShadowActivityManager {
    @Implementation
    protected static IActivityManager getService() {
      return served(IActivityManager.class, AppProcess.current.services);
    }
  }

  @Implements(Environment.class)
  public static class OfEnvironment extends ShadowEnvironment {
    /** An app has every permission that it asks for. */
    @Implementation
    protected static boolean isExternalStorageManager() {
      return true;
    }
  }

  @Implements(MediaScannerConnection.class)
  public static class OfMediaScanner extends ShadowMediaScannerConnection {
    /** Robolectric never reports that a scan has ended. Android does, on another thread. */
    @Implementation
    protected static void scanFile(
        Context context, String[] paths, String[] types, MediaScannerConnection.OnScanCompletedListener listener) {
      if (listener != null) {
        new Thread(() -> List.of(paths).forEach(path -> listener.onScanCompleted(path, null))).start();
      }
    }
  }

  @Implements(Resources.class)
  public static class OfResources extends ShadowResources {
    @RealObject private Resources resources;

    /** Android lets an app that aims at an earlier version than 14 write `%0$s` for `%s`. The host's Java does not. */
    @Implementation
    protected String getString(int id, Object... arguments) {
      boolean isLenient = AppProcess.current.info().targetSdkVersion < Build.VERSION_CODES.UPSIDE_DOWN_CAKE;
      String format = isLenient ? resources.getString(id).replace("%0$", "%") : resources.getString(id);
      return String.format(resources.getConfiguration().getLocales().get(0), format, arguments);
    }
  }

  @Implements(value = Canvas.class, callNativeMethodsByDefault = true)
  public static class OfCanvas extends ShadowNativeCanvas {
    /** A software canvas refuses the layers that Compose draws on a phone. Their drawing code has run already. */
    @Implementation
    protected void drawRenderNode(RenderNode layer) {}
  }

  @Implements(ViewConfiguration.class)
  public static class OfViewConfiguration extends ShadowViewConfiguration {
    // Robolectric keeps the times of earlier versions, for which uiautomator2's long tap is too short.
    @Implementation
    protected static int getTapTimeout() {
      return 100;
    }

    @Implementation
    protected static int getLongPressTimeout() {
      return ViewConfiguration.DEFAULT_LONG_PRESS_TIMEOUT;
    }
  }

  @Implements(SearchManager.class)
  public static class OfSearchManager extends ShadowSearchManager {
    @Implementation
    protected List<SearchableInfo> getSearchablesInGlobalSearch() {
      return List.of();
    }
  }

  @Implements(className = "android.app.ContextImpl")
  public static class OfContext extends ShadowContextImpl {
    @Implementation
    @Override
    protected ClassLoader getClassLoader() {
      return AppProcess.current.loader;
    }

    @Implementation
    @Override
    protected ComponentName startService(Intent intent) {
      validateServiceIntent(intent);
      return AppProcess.current.services.start(intent);
    }

    @Implementation
    @Override
    protected boolean stopService(Intent intent) {
      return AppProcess.current.services.stop(intent);
    }

    @Implementation
    @Override
    protected boolean bindService(Intent intent, ServiceConnection connection, int flags) {
      validateServiceIntent(intent);
      return AppProcess.current.services.bind(intent, connection);
    }

    @Implementation
    @Override
    protected void unbindService(ServiceConnection connection) {
      AppProcess.current.services.unbind(connection);
    }
  }
}
