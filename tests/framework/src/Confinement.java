package aeting.framework;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.Permission;

/** Keeps an app from the host's network and programs, and from changing its files. It is no defence against malice. */
@SuppressWarnings("removal")
final class Confinement extends SecurityManager {
  static final Path STORAGE = Path.of(System.getProperty("java.io.tmpdir"));

  /** What an app's `System.exit` throws, so that only its own process ends. */
  static final class Exit extends Error {}

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkRead(String file) {}

  @Override
  public void checkExit(int status) {
    throw new Exit();
  }

  @Override
  public void checkConnect(String host, int port) {
    throw unchecked(new UnknownHostException("this device has no network: " + host));
  }

  @Override
  public void checkListen(int port) {
    throw unchecked(new SocketException("this device has no network"));
  }

  @Override
  public void checkExec(String program) {
    if (!isQuestion()) {
      throw unchecked(new IOException("this device runs no programs: " + program));
    }
  }

  @Override
  public void checkWrite(String file) {
    Path path = Path.of(file).toAbsolutePath().normalize();
    if (!path.startsWith(STORAGE) && !path.startsWith(Code.CACHE) && !isQuestion()) {
      throw unchecked(new FileNotFoundException(file + " (Permission denied)"));
    }
  }

  @Override
  public void checkDelete(String file) {
    checkWrite(file);
  }

  /** Whether the check is for File.canWrite or File.canExecute, which do nothing. */
  private static boolean isQuestion() {
    StackWalker.StackFrame asker = StackWalker.getInstance().walk(frames -> frames.skip(2).findFirst()).orElseThrow();
    return asker.getClassName().equals("java.io.File") && asker.getMethodName().startsWith("can");
  }

  /** Throws the checked exception that an app would meet on a phone, and is ready to catch. */
  @SuppressWarnings("unchecked")
  private static <T extends Exception> RuntimeException unchecked(Exception error) throws T {
    throw (T) error;
  }
}
