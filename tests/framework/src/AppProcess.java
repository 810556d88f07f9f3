package aeting.framework;

import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityThread;
import android.app.Application;
import android.app.IApplicationThread;
import android.app.Instrumentation;
import android.app.LoadedApk;
import android.content.ContentProvider;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.pm.PackageParser;
import android.content.pm.ProviderInfo;
import android.provider.MediaStore;
import android.view.accessibility.AccessibilityManager;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.ConscryptMode;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.LooperMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.annotation.experimental.LazyApplication;
import org.robolectric.internal.TestEnvironment;
import org.robolectric.nativeruntime.DefaultNativeRuntimeLoader;
import org.robolectric.pluginapi.config.ConfigurationStrategy;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowChoreographer;
import org.robolectric.shadows.ShadowContentResolver;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowSystemClock;
import org.robolectric.shadows.ShadowView;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/**
 * One life of an app's process. At first only the package is known, so that intents can be resolved. The app's code
 * starts with the first component that is wanted.
 */
final class AppProcess {
  /** The framework keeps its state in static fields, so there is one process at a time. */
  static volatile AppProcess current;

  private static final String SCREEN = "en-rUS-w411dp-h891dp-port-420dpi";

  /** The framework's tables of classes by name, which would hand out the classes of an ended process. */
  private static final Map<String, String> CLASS_TABLES =
      Map.of(
          "android.app.Fragment", "sClassMap",
          "android.app.LoadedApk", "sApplications",
          "android.graphics.drawable.DrawableInflater", "CONSTRUCTOR_MAP",
          "android.os.Parcel", "mCreators",
          "android.preference.GenericInflater", "sConstructorMap",
          "android.transition.TransitionInflater", "sConstructors",
          "android.view.LayoutInflater", "sConstructorMap");

  /** The threads of ended processes. A JVM can only ask them to stop. */
  private static final Set<Thread> leftOver = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static int lastPid = 5000;

  final Installed app;
  final Logcat log;
  final ClassLoader loader;
  final Activities activities = new Activities(this);
  final Services services = new Services(this);
  final Windows windows = new Windows(this);
  final Shade shade = new Shade(this);
  final Clock clock = new Clock(this);
  volatile int pid;

  /** What another thread than the main one died of. */
  volatile Throwable failure;

  private final TestEnvironment environment;

  AppProcess(TestEnvironment environment, Installed app, Logcat log) throws IOException {
    this.environment = environment;
    this.app = app;
    this.log = log;
    loader = app.code.newLoader();
    current = this;
    environment.setUpApplicationState("process", new Modes(), app.manifest());
    DefaultNativeRuntimeLoader.injectAndLoad();
    // Robolectric's own would follow activities that it did not start.
    Instrumentation plain = new Instrumentation();
    Object thread = RuntimeEnvironment.getActivityThread();
    ReflectionHelpers.setField(plain, "mThread", thread);
    ReflectionHelpers.setField(thread, "mInstrumentation", plain);
    ReflectionHelpers.setField(thread, "mProfiler", Shadow.newInstanceOf("android.app.ActivityThread$Profiler"));
    ShadowLog.stream = log;
    ShadowLog.setCaptureLogsEnabled(false);
    ShadowView.setUseRealViewAnimations(true);
    ShadowChoreographer.setPaused(true);
    ShadowChoreographer.setFrameDelay(Duration.ofMillis(16));
    ShadowSystemClock.advanceBy(Duration.ofMinutes(1));
  }

  boolean isRunning() {
    return pid != 0;
  }

  static boolean isLeftOver() {
    return leftOver.contains(Thread.currentThread());
  }

  Application context() {
    return RuntimeEnvironment.getApplication();
  }

  PackageManager packages() {
    return context().getPackageManager();
  }

  ApplicationInfo info() {
    return context().getApplicationInfo();
  }

  /** The end of the process that the system server calls. The app is started if need be. */
  IApplicationThread thread() {
    ActivityThread thread = (ActivityThread) RuntimeEnvironment.getActivityThread();
    if (!isRunning()) {
      pid = ++lastPid;
      log.add(Logcat.SYSTEM_PID, "I", "ActivityManager", "Start proc " + pid + ":" + app.name);
      try {
        start(thread);
      } catch (IOException | ReflectiveOperationException error) {
        throw new RuntimeException("Unable to start the application", error);
      }
    }
    return ReflectionHelpers.getField(thread, "mAppThread");
  }

  /** Puts the app's own Application in place of Robolectric's plain one, in the order that Android starts one. */
  private void start(ActivityThread thread) throws IOException, ReflectiveOperationException {
    Thread.currentThread().setContextClassLoader(loader);
    shadowOf(context()).grantPermissions(app.parsed().requestedPermissions.toArray(String[]::new));
    shadowOf(context().getSystemService(AccessibilityManager.class)).setEnabled(true);
    ApplicationInfo info = info();
    info.className = app.parsed().applicationInfo.className;
    info.dataDir = app.data.toString();
    info.deviceProtectedDataDir = Files.createDirectories(app.data.resolve("device")).toString();
    LoadedApk loaded = context().mLoadedApk;
    ReflectionHelpers.callInstanceMethod(loaded, "setApplicationInfo", ClassParameter.from(ApplicationInfo.class, info));
    ReflectionHelpers.setField(loaded, "mApplication", null);
    Application application = loaded.makeApplicationInner(false, null);
    RuntimeEnvironment.application = application;
    ReflectionHelpers.setField(thread, "mInitialApplication", application);
    ShadowContentResolver.registerProviderInternal(MediaStore.AUTHORITY, photos());
    for (PackageParser.Provider declared : app.parsed().providers) {
      ProviderInfo provided = new ProviderInfo(declared.info);
      provided.applicationInfo = info;
      provided.metaData = declared.metaData;
      if (provided.enabled) {
        ContentProvider provider = (ContentProvider) loader.loadClass(provided.name).getConstructor().newInstance();
        provider.attachInfo(application, provided);
        for (String authority : provided.authority.split(";")) {
          ShadowContentResolver.registerProviderInternal(authority, provider);
        }
      }
    }
    application.onCreate();
  }

  private ContentProvider photos() {
    ProviderInfo info = new ProviderInfo();
    info.authority = MediaStore.AUTHORITY;
    Photos photos = new Photos();
    photos.attachInfo(context(), info);
    return photos;
  }

  /** Ends the process with no callback, as a kill does. */
  void kill() throws ClassNotFoundException {
    pid = 0;
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              boolean isApps = Arrays.stream(frames).anyMatch(it -> Code.LOADER.equals(it.getClassLoaderName()));
              if (isApps && thread != Thread.currentThread()) {
                leftOver.add(thread);
                thread.interrupt();
              }
            });
    ClassLoader framework = AppProcess.class.getClassLoader();
    Thread.currentThread().setContextClassLoader(framework);
    environment.resetState();
    for (Map.Entry<String, String> table : CLASS_TABLES.entrySet()) {
      ReflectionHelpers.<Map<?, ?>>getStaticField(framework.loadClass(table.getKey()), table.getValue()).clear();
    }
    RuntimeEnvironment.getTempDirectory().destroy();
  }

  /** Robolectric's settings: real graphics and SQLite, and a main looper that runs when {@link Clock} lets it. */
  private static final class Modes implements ConfigurationStrategy.Configuration {
    private final Map<Class<?>, Object> modes =
        Map.of(
            Config.class, Config.Builder.defaults().setQualifiers(SCREEN).setApplication(Application.class).build(),
            ConscryptMode.Mode.class, ConscryptMode.Mode.OFF,
            GraphicsMode.Mode.class, GraphicsMode.Mode.NATIVE,
            LazyApplication.LazyLoad.class, LazyApplication.LazyLoad.OFF,
            LooperMode.Mode.class, LooperMode.Mode.PAUSED,
            SQLiteMode.Mode.class, SQLiteMode.Mode.NATIVE);

    @Override
    public <T> T get(Class<T> type) {
      return type.cast(modes.get(type));
    }

    @Override
    public Collection<Class<?>> keySet() {
      return modes.keySet();
    }

    @Override
    public Map<Class<?>, Object> map() {
      return modes;
    }
  }
}
