package aeting.framework;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import org.robolectric.android.AndroidSdkShadowMatcher;
import org.robolectric.annotation.ResourcesMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.config.AndroidConfigurer;
import org.robolectric.interceptors.AndroidInterceptors;
import org.robolectric.internal.AndroidSandbox;
import org.robolectric.internal.ClassTracker;
import org.robolectric.internal.SandboxManager;
import org.robolectric.internal.ShadowProvider;
import org.robolectric.internal.bytecode.ClassHandlerBuilder;
import org.robolectric.internal.bytecode.InstrumentationConfiguration;
import org.robolectric.internal.bytecode.Interceptors;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.ShadowProviders;
import org.robolectric.pluginapi.Sdk;
import org.robolectric.pluginapi.SdkProvider;
import org.robolectric.util.inject.Injector;

/** Loads Android into a Robolectric sandbox, and runs the {@link Device} on its main thread. */
public final class Main {
  private static final int API_LEVEL = 34;

  /** The classes that run their own code here, though Robolectric has stand-ins for them. */
  private static final Set<String> UNSHADOWED =
      Set.of(
          "android.app.Activity", "android.app.ActivityGroup", "android.app.IntentService",
          "android.app.Service", "android.app.TabActivity", "android.content.AsyncQueryHandler",
          "android.companion.virtual.VirtualDeviceManager",
          "android.view.GestureDetector", "android.view.ScaleGestureDetector", "android.view.ViewGroup",
          "android.widget.AbsSpinner", "android.widget.Filter", "android.widget.NumberPicker",
          "android.widget.ScrollView", "android.widget.TabHost",
          "android.widget.TabHost.TabSpec", "android.widget.TabWidget", "android.widget.ViewAnimator");

  /** The classes that have a stand-in in {@link Shadows}. */
  private static final Map<String, String> OWN_SHADOWS =
      Map.ofEntries(
          Map.entry("android.app.ActivityManager", "OfActivityManager"),
          Map.entry("android.app.ActivityTaskManager", "OfActivityTaskManager"),
          Map.entry("android.app.ActivityThread", "OfActivityThread"),
          Map.entry("android.app.ContextImpl", "OfContext"),
          Map.entry("android.app.LoadedApk", "OfLoadedApk"),
          Map.entry("android.app.SearchManager", "OfSearchManager"),
          Map.entry("android.content.res.Resources", "OfResources"),
          Map.entry("android.graphics.Canvas", "OfCanvas"),
          Map.entry("android.media.MediaScannerConnection", "OfMediaScanner"),
          Map.entry("android.os.Environment", "OfEnvironment"),
          Map.entry("android.view.ViewConfiguration", "OfViewConfiguration"));

  public static void main(String[] arguments) throws Exception {
    PrintStream answers = System.out;
    PrintStream errors = System.err;
    boolean isVerbose = System.getenv("AETING_FRAMEWORK_VERBOSE") != null;
    System.setOut(isVerbose ? errors : new PrintStream(OutputStream.nullOutputStream()));
    System.setErr(System.out);
    System.setProperty("robolectric.useRealAni", "true");
    System.setProperty("robolectric.windowManager.useRequestedSize", "true");
    int status = 0;
    try {
      AndroidSandbox sandbox = sandbox();
      Thread.currentThread().setContextClassLoader(sandbox.getRobolectricClassLoader());
      Runnable device =
          (Runnable)
              sandbox
                  .getRobolectricClassLoader()
                  .loadClass("aeting.framework.Device")
                  .getConstructor(AndroidSandbox.class, PrintStream.class)
                  .newInstance(sandbox, answers);
      sandbox.runOnMainThread(device);
    } catch (Throwable error) {
      error.printStackTrace(errors);
      status = 1;
    }
    System.setSecurityManager(null);
    Runtime.getRuntime().halt(status);
  }

  private static AndroidSandbox sandbox() {
    Injector injector = new Injector.Builder().bind(Properties.class, System.getProperties()).build();
    Sdk sdk =
        injector.getInstance(SdkProvider.class).getSdks().stream()
            .filter(it -> it.getApiLevel() == API_LEVEL)
            .findFirst()
            .orElseThrow();
    Interceptors interceptors = new Interceptors(AndroidInterceptors.all());
    InstrumentationConfiguration.Builder configuration = InstrumentationConfiguration.newBuilder();
    new AndroidConfigurer(injector.getInstance(ShadowProviders.class)).configure(configuration, interceptors);
    configuration.doNotAcquirePackage("com.googlecode.");
    AndroidSandbox sandbox =
        injector
            .getInstance(SandboxManager.SandboxBuilder.class)
            .build(configuration.build(), sdk, sdk, ResourcesMode.Mode.BINARY, SQLiteMode.Mode.NATIVE);
    ShadowMap shadows =
        ShadowMap.createFromShadowProviders(
            ServiceLoader.load(ShadowProvider.class).stream()
                .<ShadowProvider>map(provider -> new Chosen(provider.get()))
                .toList());
    sandbox.replaceShadowMap(shadows);
    sandbox.configure(
        injector
            .getInstance(ClassHandlerBuilder.class)
            .build(shadows, new AndroidSdkShadowMatcher(API_LEVEL), interceptors, List.of()),
        interceptors);
    return sandbox;
  }

  /** Robolectric's stand-ins, less those that are dropped and with ours in place of those that are replaced. */
  private record Chosen(ShadowProvider all) implements ShadowProvider {
    @Override
    public void reset(ClassTracker classes) {
      all.reset(classes);
    }

    @Override
    public String[] getProvidedPackageNames() {
      return all.getProvidedPackageNames();
    }

    @Override
    public Map<String, String> getShadowPickerMap() {
      Map<String, String> pickers = new HashMap<>(all.getShadowPickerMap());
      pickers.keySet().removeAll(OWN_SHADOWS.keySet());
      return pickers;
    }

    @Override
    public Collection<Map.Entry<String, String>> getShadows() {
      return all.getShadows().stream()
          .filter(it -> !UNSHADOWED.contains(it.getKey()))
          .map(it -> OWN_SHADOWS.containsKey(it.getKey()) ? own(it.getKey()) : it)
          .toList();
    }

    private static Map.Entry<String, String> own(String type) {
      return Map.entry(type, "aeting.framework.Shadows$" + OWN_SHADOWS.get(type));
    }
  }
}
